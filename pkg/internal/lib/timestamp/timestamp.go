// Package timestamp reads a time in the spellings that cannot be misread.
package timestamp

import (
	"strconv"
	"strings"
	"time"
)

// The layouts have no offset, which is cut off first. Go reads a fraction after the seconds by itself.
// None starts with two short numbers: 05/10/2026 is another day in another country.
var (
	withHyphens = []string{"2006-1-2 15:04:05", "2006-1-2T15:04:05", "2006-1-2 15:04", "2006-1-2T15:04", "2006-1-2"}
	withSlashes = []string{"2006/1/2 15:04:05", "2006/1/2 15:04", "2006/1/2"}
	withNothing = []string{"20060102T150405"}
	withWeekday = []string{
		"Mon, 2 Jan 2006 15:04:05", // date -R, and HTTP
		"Mon Jan 2 15:04:05 2006",  // git, and C's ctime
		"Mon Jan 2 2006 15:04:05",  // JavaScript
		// date, in three locales
		"Mon Jan 2 15:04:05 UTC 2006", "Mon Jan 2 3:04:05 PM UTC 2006", "Mon 2 Jan 2006 3:04:05 PM",
	}
)

// layoutsFor spares each line of a long log the layouts that cannot fit.
func layoutsFor(text string) []string {
	const afterYear = len("2006")
	switch {
	case len(text) <= afterYear:
		return nil
	case text[afterYear] == '-':
		return withHyphens
	case text[afterYear] == '/':
		return withSlashes
	case text[0] > '9':
		return withWeekday
	}
	return withNothing
}

// Parse reads a date, with or without a time of day. Where the text names no zone, UTC is taken and zoned is false.
func Parse(text string) (when time.Time, zoned, ok bool) {
	text = strings.ToUpper(strings.TrimSpace(text))
	local, zone := cutOffset(text)
	zoned = zone != nil || strings.HasSuffix(text, "Z") || strings.Contains(text, "UTC") || strings.Contains(text, "GMT")
	if zone == nil {
		zone = time.UTC
	}
	// Any other name, such as CST, stands for several zones, and so fits no layout.
	for _, name := range []string{"Z", "UTC", "GMT"} {
		local = strings.TrimSuffix(strings.TrimSpace(local), name)
	}
	local = strings.TrimSpace(local)
	for _, layout := range layoutsFor(local) {
		if when, err := time.ParseInLocation(layout, local, zone); err == nil {
			return when, zoned, true
		}
	}
	return time.Time{}, false, false
}

// cutOffset takes +02:00, +0200 or +02 off a time of day, with any name that follows it. Without one, zone is nil.
func cutOffset(text string) (local string, zone *time.Location) {
	// The hyphens of a date come before the first colon, or before the T of 20260510T091502.
	clock := strings.IndexByte(text, ':')
	if t := len("20060102"); len(text) > t && text[t] == 'T' {
		clock = t
	}
	sign := strings.IndexAny(text[max(clock, 0):], "+-")
	if clock < 0 || sign < 0 {
		return text, nil
	}
	local, offset := text[:clock+sign], text[clock+sign:]
	if name := strings.IndexAny(offset, " ["); name >= 0 {
		offset = offset[:name]
	}
	for _, layout := range []string{"-0700", "-07:00", "-07"} {
		if len(layout) != len(offset) {
			continue
		}
		if parsed, err := time.ParseInLocation(layout, offset, time.UTC); err == nil {
			return local, parsed.Location()
		}
	}
	return text, nil
}

// ParseUnix reads the seconds, milliseconds, microseconds or nanoseconds since 1970.
// The number of digits tells them apart, from 2001 on. A fraction is dropped.
func ParseUnix(text string) (when time.Time, ok bool) {
	whole, fraction, _ := strings.Cut(text, ".")
	isNotDigit := func(char rune) bool { return char < '0' || char > '9' }
	if strings.ContainsFunc(whole, isNotDigit) || strings.ContainsFunc(fraction, isNotDigit) {
		return time.Time{}, false
	}
	count, err := strconv.ParseInt(whole, 10, 64)
	if err != nil {
		return time.Time{}, false
	}
	switch len(whole) {
	case 10:
		return time.Unix(count, 0), true
	case 13:
		return time.UnixMilli(count), true
	case 16:
		return time.UnixMicro(count), true
	case 19:
		return time.Unix(0, count), true
	}
	return time.Time{}, false
}
