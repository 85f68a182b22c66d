package usage

import (
	"fmt"
	"time"

	"github.com/permgate/permgate/pkg/internal/lib/phrase"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/lib/timestamp"
)

// dating says how well a line gives its time.
type dating int

const (
	// sure is also for a line that gives no time at all.
	sure dating = iota
	zoneless
	unreadable
)

// when reads the line's time, which is zero if it has none.
func (d *decoder) when() (when time.Time, how dating) {
	text := d.timeText()
	// Nearly every log has RFC 3339, which is read without an allocation.
	if len(text) > 0 && when.UnmarshalText(text) != nil {
		when, how = readOtherTime(string(text))
	}
	if when.Unix() == 0 { // what a sample holds in place of a time
		return time.Time{}, sure
	}
	return when, how
}

// timeText returns the line's time without its quotes, if it has any.
func (d *decoder) timeText() []byte {
	if len(d.time) > 0 && d.time[0] == '"' {
		return unquote(d.time, &d.inner)
	}
	return d.time
}

func readOtherTime(text string) (time.Time, dating) {
	if text == "unknown" || text == "null" {
		return time.Time{}, sure
	}
	if when, ok := timestamp.ParseUnix(text); ok {
		return when, sure
	}
	switch when, zoned, ok := timestamp.Parse(text); {
	case !ok:
		return time.Time{}, unreadable
	case !zoned:
		return when, zoneless
	default:
		return when, sure
	}
}

// timeDoubts counts the times that were not sure, so that a report can say so.
type timeDoubts struct {
	zoneless, unreadable int
	// first is the place and text of the first unreadable one.
	first string
}

func (t *timeDoubts) add(how dating, log string, line int, text []byte) {
	if how == zoneless {
		t.zoneless++
		return
	}
	if t.unreadable++; t.unreadable == 1 {
		t.first = fmt.Sprintf("%s:%d has %q", log, line, phrase.Clip(secret.Mask(string(text)), 60))
	}
}

// remarks mentions a missing zone only under --since, where some hours decide which calls count.
func (t *timeDoubts) remarks(since time.Time) (remarks []string) {
	if t.unreadable > 0 {
		remarks = append(remarks, fmt.Sprintf("%s could not be read (%s): write times as 2026-05-10T09:15:02Z", phrase.Plural(t.unreadable, "time"), t.first))
	}
	if t.zoneless > 0 && !since.IsZero() {
		remarks = append(remarks, "--since took UTC for "+phrase.Plural(t.zoneless, "time")+" without a zone")
	}
	return remarks
}
