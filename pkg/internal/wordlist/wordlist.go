// Package wordlist looks words up in constants, which unlike maps cost nothing at start-up.
package wordlist

import "strings"

// Has reports whether word is one of the words of list, which white space separates.
func Has(list, word string) bool {
	if !strings.Contains(list, word) {
		return false
	}
	for listed := range strings.FieldsSeq(list) {
		if listed == word {
			return true
		}
	}
	return false
}
