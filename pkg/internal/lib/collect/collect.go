// Package collect has the loops over slices that package slices lacks. None changes
// its input, all keep its order, and a slice with nothing in it is returned as nil.
package collect

import "slices"

// Map returns what convert makes of each element.
func Map[T, R any](elements []T, convert func(T) R) []R {
	results := slices.Grow([]R(nil), len(elements))
	for _, element := range elements {
		results = append(results, convert(element))
	}
	return results
}

// Flat is Map where each element gives any number of results.
func Flat[T, R any](elements []T, convert func(T) []R) (results []R) {
	for _, element := range elements {
		results = append(results, convert(element)...)
	}
	return results
}

// Where returns the elements that are wanted.
func Where[S ~[]T, T any](elements S, wanted func(T) bool) (kept S) {
	for _, element := range elements {
		if wanted(element) {
			kept = append(kept, element)
		}
	}
	return kept
}

// First returns the first element that is wanted, if there is one.
func First[T any](elements []T, wanted func(T) bool) (first T, found bool) {
	if i := slices.IndexFunc(elements, wanted); i >= 0 {
		return elements[i], true
	}
	return first, false
}

// Unique returns the first of each group of equal elements.
func Unique[T comparable](elements []T) []T {
	return UniqueBy(elements, func(element T) T { return element })
}

// UniqueBy returns the first element for each key.
func UniqueBy[T any, K comparable](elements []T, key func(T) K) []T {
	seen := make(map[K]bool, len(elements))
	return Where(elements, func(element T) bool {
		before := len(seen)
		seen[key(element)] = true
		return len(seen) > before
	})
}

// Set returns the keys of the elements, for looking up.
func Set[T any, K comparable](elements []T, key func(T) K) map[K]bool {
	set := make(map[K]bool, len(elements))
	for _, element := range elements {
		set[key(element)] = true
	}
	return set
}

// SetOf returns the elements, for looking up.
func SetOf[T comparable](elements []T) map[T]bool {
	return Set(elements, func(element T) T { return element })
}

// Groups files each element under its key.
func Groups[S ~[]T, T any, K comparable](elements S, key func(T) K) map[K]S {
	groups := map[K]S{}
	for _, element := range elements {
		k := key(element)
		groups[k] = append(groups[k], element)
	}
	return groups
}
