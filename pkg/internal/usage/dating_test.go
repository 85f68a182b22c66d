package usage

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// readTimes reads a log with one call for each JSON value, and returns their times.
func readTimes(t *testing.T, r *Reader, values ...string) (times []string) {
	t.Helper()
	var log strings.Builder
	for _, value := range values {
		log.WriteString(`{"ts":` + value + `,"tool":"Bash","input_summary":"{}"}` + "\n")
	}
	err := r.Read("log", strings.NewReader(log.String()), func(c *Call) { times = append(times, c.Time.UTC().Format(time.DateTime)) })
	if err != nil {
		t.Fatal(err)
	}
	return times
}

func TestEverySpellingGivesTheSameTime(t *testing.T) {
	for _, value := range []string{
		`"2026-05-10T23:15:00Z"`, `"2026-05-10 23:15:00Z"`, `"2026-05-10t23:15:00z"`, `" 2026-05-10T23:15:00Z "`, `"2026-05-10T23:15Z"`,
		`"2026-05-11T01:15:00+0200"`, `"2026-05-11 01:15:00+02:00"`, `"2026-05-11 01:15:00.123456+02"`, `"2026-05-11 04:45:00 +0530"`,
		`"2026-05-10 16:15:00 -0700"`, `"2026-05-11T01:15:00,5+0200"`, `"2026-05-11T01:15:00\u002b0200"`,
		`"2026-05-10 23:15:00 UTC"`, `"2026-05-11 01:15:00.5 +0200 CEST m=+0.01"`, `"2026-05-11T01:15+02:00[Europe/Paris]"`,
		`"2026/05/10 23:15:00 GMT"`, `"20260510T231500Z"`, `"20260510T161500-0700"`, `"20260511T011500+02:00"`,
		`"Sun, 10 May 2026 23:15:00 GMT"`, `"Mon, 11 May 2026 01:15:00 +0200"`, `"Mon May 11 01:15:00 2026 +0200"`,
		`"Mon May 11 2026 01:15:00 GMT+0200 (Central European Summer Time)"`,
		`"Sun May 10 23:15:00 UTC 2026"`, `"Sun May 10 11:15:00 PM UTC 2026"`, `"Sun 10 May 2026 11:15:00 PM UTC"`,
		`1778454900`, `"1778454900"`, `1778454900.25`, `1778454900000`, `1778454900000000`, `1778454900000000000`,
	} {
		r := Reader{Since: time.Date(2026, 5, 10, 0, 0, 0, 0, time.UTC)}
		if got := readTimes(t, &r, value); len(got) != 1 || got[0] != "2026-05-10 23:15:00" || r.Remarks() != nil {
			t.Errorf("%s gives %q, and %q", value, got, r.Remarks())
		}
	}
}

func TestATimeWithoutAZoneIsUTC(t *testing.T) {
	r := Reader{Since: time.Date(2026, 5, 10, 0, 0, 0, 0, time.UTC)}
	got := readTimes(t, &r, `"2026-05-09 23:59:59"`, `"2026-05-10"`, `"2026-05-10T09:15:02.123456"`, `"Sun May 10 09:15:02 2026"`)
	got = append(got, r.Remarks()...)
	want := []string{"2026-05-10 00:00:00", "2026-05-10 09:15:02", "2026-05-10 09:15:02", "--since took UTC for 4 times without a zone"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAnUnreadableTimeIsSaid(t *testing.T) {
	const none = "0001-01-01 00:00:00"
	for _, text := range []string{
		"05/10/2026 09:15", "2026-05-10 09:15:02 CST", "2026-02-30T09:15:02Z", "2026-05-10T09:15:02+2", "yesterday", "20260510091502", "1778454900.5e3",
	} {
		var r Reader
		got := readTimes(t, &r, `"unknown"`, `null`, `""`, `"1970-01-01T00:00:00Z"`, `"`+text+`"`, `{}`)
		want := []string{none, none, none, none, none, none, `2 times could not be read (log:5 has "` + text + `"): write times as 2026-05-10T09:15:02Z`}
		if diff := cmp.Diff(want, append(got, r.Remarks()...)); diff != "" {
			t.Error(diff)
		}
	}
}
