// Package wordlist looks words up in constants, which unlike maps cost nothing at start-up.
package wordlist

import "strings"

// Has reports whether word is one of the words of list, which white space separates.
func Has(list, word string) bool {
	if word == "" || strings.ContainsAny(word, " \t\n") {
		return false
	}
	for from := 0; ; {
		at := strings.Index(list[from:], word)
		if at < 0 {
			return false
		}
		start, end := from+at, from+at+len(word)
		if (start == 0 || list[start-1] <= ' ') && (end == len(list) || list[end] <= ' ') {
			return true
		}
		from = start + 1
	}
}
