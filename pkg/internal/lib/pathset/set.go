package pathset

import (
	"io/fs"
	"slices"

	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// Set holds the files that Glob matches and no exception does, and everything
// in such a folder. A gitignore list is the union of one Set for each of its
// patterns, with the later negations as exceptions.
type Set struct {
	Glob   Glob
	Except []Glob
	// Flat leaves out what lies below a match, as for a host name.
	Flat bool
}

// progress is how far a path so far has come in one Set.
type progress struct {
	// places has an entry for Glob and then for each exception.
	places [][]int
	// inside is set once a folder above has matched.
	inside bool
}

func (s *Set) glob(i int) Glob {
	if i == 0 {
		return s.Glob
	}
	return s.Except[i-1]
}

func (s *Set) start() progress {
	places := make([][]int, 1+len(s.Except))
	for i := range places {
		places[i] = s.glob(i).reach(nil, 0)
	}
	return progress{places: places}
}

func (s *Set) step(now progress, char rune) progress {
	if now.inside || char == '/' && !s.Flat && s.holds(now, true) {
		return progress{inside: true}
	}
	if now.hopeless() {
		return progress{}
	}
	places := make([][]int, len(now.places))
	for i := range places {
		places[i] = s.glob(i).step(now.places[i], char)
	}
	return progress{places: places}
}

func (p progress) hopeless() bool { return !p.inside && (p.places == nil || p.places[0] == nil) }

// cost is the work of a step from here.
func (p progress) cost() int {
	cost := 1
	for _, places := range p.places {
		cost += 4 + len(places)*len(places)
	}
	return cost
}

// holds reports whether the path so far, as a folder or a file, is in s.
func (s *Set) holds(now progress, dir bool) bool {
	for i, places := range now.places {
		glob := s.glob(i)
		if matched := (dir || !glob.DirOnly) && slices.Contains(places, len(glob.tokens)); matched != (i == 0) {
			return false
		}
	}
	return now.inside || now.places != nil
}

// Contains reports whether the file at path is in s.
func (s *Set) Contains(path string, budget *wildcard.Budget) (bool, error) {
	now := s.start()
	for _, char := range path {
		if !budget.Spend(now.cost()) {
			return false, wildcard.ErrBudget
		}
		if now = s.step(now, char); now.inside || now.hopeless() {
			break
		}
	}
	return s.holds(now, false), nil
}

// isPath reports whether every segment is a name.
func isPath(path string) bool { return path != "." && fs.ValidPath(path) }
