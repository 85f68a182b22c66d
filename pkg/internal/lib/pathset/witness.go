package pathset

import (
	"encoding/binary"
	"slices"
	"unicode"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// Filler stands in a witness where any ordinary character would do. It is from
// a private use plane, which real patterns leave alone.
const Filler = '\U000F0000'

// Witness returns a file that every set of all holds and no set of none does.
// The answer is exact: where found is false, no such file exists. all is not empty.
func Witness(all, none []*Set, budget *wildcard.Budget) (path string, found bool, err error) {
	walk := search{sets: slices.Concat(all, none), wanted: len(all), budget: budget, seen: map[string]bool{}}
	// Filling in the wildcards usually works, and reads better than the shortest path.
	for _, dirs := range []string{"", string(Filler) + "/"} {
		for _, set := range all {
			for _, below := range []string{"", "/" + string(Filler)} {
				path = set.Glob.fill(dirs) + below
				if found, err = walk.fits(path); found || err != nil {
					return path, found, err
				}
			}
		}
	}
	return walk.run()
}

// search reads paths into every set at once, breadth first.
type search struct {
	// The first wanted of sets must hold the path, and the rest must not.
	sets   []*Set
	wanted int
	budget *wildcard.Budget
	seen   map[string]bool
}

type state struct {
	progress []progress
	// dots counts the segment so far while it is only dots, and is named once it is a name.
	dots   int
	parent *state
	added  rune
}

const (
	named = 3
	// stateCost weighs the memory that a state holds against a plain step.
	stateCost = 100
)

func (s *search) fits(path string) (bool, error) {
	if !isPath(path) {
		return false, nil
	}
	for i, set := range s.sets {
		if holds, err := set.Contains(path, s.budget); err != nil || holds != (i < s.wanted) {
			return false, err
		}
	}
	return true, nil
}

func (s *search) run() (string, bool, error) {
	first := &state{progress: collect.Map(s.sets, (*Set).start)}
	for queue := []*state{first}; len(queue) > 0; queue = queue[1:] {
		current, cost := queue[0], stateCost
		if s.accepts(current) {
			return current.text(), true, nil
		}
		for _, p := range current.progress {
			cost += 3 * p.cost()
		}
		for _, char := range s.alphabet(current) {
			if !s.budget.Spend(cost) {
				return "", false, wildcard.ErrBudget
			}
			if next := s.advance(current, char); next != nil && s.isNew(next) {
				queue = append(queue, next)
			}
		}
	}
	return "", false, nil
}

func (s *search) accepts(current *state) bool {
	for i, set := range s.sets {
		if set.holds(current.progress[i], false) != (i < s.wanted) {
			return false
		}
	}
	return current.dots == named
}

// alphabet returns one character of each kind that could help. A character
// that only an unwanted glob names does no better than one that none names,
// unless a class tells them apart. Leaving those out keeps the search small.
func (s *search) alphabet(current *state) []rune {
	var helpful, others []rune
	classes := false
	for i, set := range s.sets {
		for g, places := range current.progress[i].places {
			tokens, wanted := set.glob(g).tokens, (i < s.wanted) == (g == 0)
			for _, at := range places {
				switch {
				case at == len(tokens):
				case tokens[at].kind == class:
					classes = true
					others = append(others, tokens[at].ranges...)
				case tokens[at].kind == literal && wanted:
					helpful = append(helpful, tokens[at].char)
				case tokens[at].kind == literal:
					others = append(others, tokens[at].char)
				}
			}
		}
	}
	fresh := Filler
	for slices.Contains(helpful, fresh) || slices.Contains(others, fresh) {
		fresh++
	}
	if classes {
		for _, char := range slices.Concat(helpful, others, []rune("./AZ")) {
			helpful = append(helpful, char, max(char-1, ' '), min(char+1, unicode.MaxRune))
		}
	}
	helpful = append(helpful, fresh, '/')
	slices.Sort(helpful)
	slices.Reverse(helpful)
	return slices.Compact(helpful)
}

// advance returns the state after char, or nil where no witness starts that way.
func (s *search) advance(current *state, char rune) *state {
	next := &state{progress: make([]progress, len(s.sets)), dots: named, parent: current, added: char}
	switch {
	case char == '/' && current.dots != named:
		return nil
	case char == '/':
		next.dots = 0
	case char == '.':
		next.dots = min(current.dots+1, named)
	}
	for i, set := range s.sets {
		p := set.step(current.progress[i], char)
		if i < s.wanted && p.hopeless() || i >= s.wanted && p.inside {
			return nil
		}
		if !p.hopeless() {
			next.progress[i] = p
		}
	}
	return next
}

func (s *search) isNew(next *state) bool {
	key := []byte{byte(next.dots)}
	for _, p := range next.progress {
		if p.inside {
			key = append(key, 2)
		}
		for _, places := range p.places {
			for _, at := range places {
				key = binary.AppendUvarint(key, uint64(at)+3)
			}
			key = append(key, 1)
		}
		key = append(key, 0)
	}
	if s.seen[string(key)] {
		return false
	}
	s.seen[string(key)] = true
	return true
}

func (s *state) text() string {
	var chars []rune
	for ; s.parent != nil; s = s.parent {
		chars = append(chars, s.added)
	}
	slices.Reverse(chars)
	return string(chars)
}
