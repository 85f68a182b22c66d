// Package phrase puts counts, lists and long texts into the words of a message.
package phrase

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Plural returns a count with its noun.
func Plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

// Clip shortens text to a number of characters.
func Clip(text string, most int) string {
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	return string([]rune(text)[:most-3]) + "..."
}

// Enumerate lists the first few of names for a message, and counts the rest.
func Enumerate(names []string) string { return EnumerateUpTo(names, 3) }

// EnumerateUpTo is Enumerate with another limit.
func EnumerateUpTo(names []string, most int) string {
	switch n := len(names); {
	case n <= 1:
		return strings.Join(names, "")
	case n <= most:
		return strings.Join(names[:n-1], ", ") + " and " + names[n-1]
	default:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), n-most)
	}
}
