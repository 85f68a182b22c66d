package wildcard

import (
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"
)

// Witness returns a string that every pattern of all matches and no pattern of
// none does. The answer is exact: where found is false, no such string exists.
// So with one pattern in all it decides covering, and with two, intersection.
func Witness(all, none []Pattern, budget *Budget) (witness string, found bool, err error) {
	if len(all) == 0 {
		all = []Pattern{Any}
	}
	if !budget.Spend(len(all) * (len(all) + len(none))) {
		return "", false, ErrBudget
	}
	for i, pattern := range all {
		if slices.ContainsFunc(all[:i], func(other Pattern) bool { return !mayOverlap(pattern, other) }) {
			return "", false, nil
		}
	}
	none = slices.DeleteFunc(slices.Clone(none), func(excluded Pattern) bool {
		return slices.ContainsFunc(all, func(p Pattern) bool { return !mayOverlap(p, excluded) })
	})
	fits := func(text string) bool {
		return !slices.ContainsFunc(all, func(p Pattern) bool { return !p.Match(text) }) &&
			!slices.ContainsFunc(none, func(p Pattern) bool { return p.Match(text) })
	}
	for _, pattern := range all {
		if text := pattern.Fill("x"); fits(text) {
			return text, true, nil
		}
	}

	// A character that no pattern names is matched only by wildcards, so it is the best filling for one.
	filler := string(unusedRune(all, none))
	for _, pattern := range all {
		if witness = pattern.fill(filler, filler); fits(witness) {
			return readable(witness, filler, fits), true, nil
		}
		// Without ?, a pattern that matches the filled string covers all of this one.
		if !strings.Contains(pattern.text, anyOne) && slices.ContainsFunc(none, func(excluded Pattern) bool {
			return !strings.Contains(excluded.text, anyOne) && excluded.Match(witness)
		}) {
			return "", false, nil
		}
	}
	walk := search{all: all, none: none, filler: filler, budget: budget, seen: map[string]bool{}}
	if witness, found, err = walk.run(); found {
		witness = readable(witness, filler, fits)
	}
	return witness, found, err
}

func unusedRune(groups ...[]Pattern) rune {
	used := map[rune]bool{}
	for _, pattern := range slices.Concat(groups...) {
		for _, r := range pattern.text {
			if r >= firstFiller {
				used[r] = true
			}
		}
	}
	r := firstFiller
	for used[r] {
		r++
	}
	return r
}

// firstFiller starts a private use plane, which real rules leave alone.
const firstFiller = '\U000F0000'

func readable(witness, filler string, fits func(string) bool) string {
	for _, word := range []string{"x", "y", "z", "q", "7", "xyzzy"} {
		if text := strings.ReplaceAll(witness, filler, word); fits(text) {
			return text
		}
	}
	return witness
}

// search walks the patterns of all in step, breadth first, and tracks every
// place that the text so far can reach in the patterns of none.
type search struct {
	all, none []Pattern
	filler    string
	budget    *Budget
	seen      map[string]bool
	queue     []*state
}

type place struct{ pattern, at int }

type state struct {
	at       []int
	excluded []place
	parent   *state
	added    string
}

// stateCost weighs the memory that a state holds against a plain step.
const stateCost = 100

func (s *search) run() (string, bool, error) {
	first := &state{at: make([]int, len(s.all))}
	for i := range s.none {
		first.excluded = s.reach(first.excluded, place{i, 0})
	}
	for s.queue = []*state{first}; len(s.queue) > 0; s.queue = s.queue[1:] {
		current := s.queue[0]
		if !s.budget.Spend(stateCost + 10*len(current.excluded)) {
			return "", false, ErrBudget
		}
		if s.accepts(current) {
			return current.text(), true, nil
		}
		s.expand(current)
	}
	return "", false, nil
}

func (s *search) accepts(current *state) bool {
	finished := slices.EqualFunc(current.at, s.all, func(at int, p Pattern) bool { return at == len(p.text) })
	return finished && !slices.ContainsFunc(current.excluded, func(p place) bool { return p.at == len(s.none[p.pattern].text) })
}

// expand queues the states one move away: leaving a *, or adding the one character that all can take.
func (s *search) expand(current *state) {
	char, stuck := "", false
	next := slices.Clone(current.at)
	for i, at := range current.at {
		switch token := tokenAt(s.all[i], at); token {
		case anyRun:
			left := slices.Clone(current.at)
			left[i]++
			s.visit(&state{at: left, excluded: current.excluded, parent: current})
		case anyOne:
			next[i]++
		default:
			stuck = stuck || token == "" || char != "" && char != token
			char = token
			next[i] += len(token)
		}
	}
	if stuck {
		return
	}
	if char == "" {
		char = s.filler
	}
	var excluded []place
	for _, p := range current.excluded {
		switch token := tokenAt(s.none[p.pattern], p.at); token {
		case anyRun:
			if p.at+1 == len(s.none[p.pattern].text) {
				return // it matches whatever follows
			}
			excluded = s.reach(excluded, p)
		case anyOne, char:
			excluded = s.reach(excluded, place{p.pattern, p.at + len(token)})
		}
	}
	s.visit(&state{at: next, excluded: excluded, parent: current, added: char})
}

// reach adds a place to a sorted list. A * stands in for all earlier places of its pattern.
func (s *search) reach(places []place, p place) []place {
	if tokenAt(s.none[p.pattern], p.at) != anyRun {
		if len(places) > 0 && places[len(places)-1] == p {
			return places
		}
		return append(places, p)
	}
	for len(places) > 0 && places[len(places)-1].pattern == p.pattern {
		places = places[:len(places)-1]
	}
	return append(places, p, place{p.pattern, p.at + 1})
}

func (s *search) visit(next *state) {
	var key []byte
	for _, at := range next.at {
		key = binary.AppendUvarint(key, uint64(at))
	}
	for _, p := range next.excluded {
		key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(p.pattern)), uint64(p.at))
	}
	if !s.seen[string(key)] {
		s.seen[string(key)] = true
		s.queue = append(s.queue, next)
	}
}

func (s *state) text() string {
	var chars []string
	for ; s != nil; s = s.parent {
		chars = append(chars, s.added)
	}
	slices.Reverse(chars)
	return strings.Join(chars, "")
}

// tokenAt returns the wildcard or character at a place in p, or "" at its end.
func tokenAt(p Pattern, at int) string {
	_, size := utf8.DecodeRuneInString(p.text[at:])
	return p.text[at : at+size]
}
