package pathset

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"pgregory.net/rapid"

	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// described is a Set in a form that an independent matcher can read.
type described struct {
	Globs   []string
	DirOnly []bool
	Flat    bool
}

func (d described) set() *Set {
	var globs []Glob
	for i, text := range d.Globs {
		globs = append(globs, Parse(text))
		globs[i].DirOnly = d.DirOnly[i]
	}
	return &Set{Glob: globs[0], Except: globs[1:], Flat: d.Flat}
}

func (d described) contains(path string) bool {
	segments := strings.Split(strings.ToLower(path), "/")
	for n := len(segments); n > 0 && (n == len(segments) || !d.Flat); n-- {
		held := true
		for i, glob := range d.Globs {
			if strings.HasSuffix(glob, "**") {
				glob += "/*"
			}
			matched := (n < len(segments) || !d.DirOnly[i]) && doublestar.MatchUnvalidated(glob, strings.Join(segments[:n], "/"))
			held = held && matched == (i == 0)
		}
		if held {
			return true
		}
	}
	return false
}

func TestWitnessAgreesWithBruteForce(t *testing.T) {
	names := []string{"a", "b", "c", "ab", "ba", "aa"}
	paths := slices.Clone(names)
	for i := 0; strings.Count(paths[i], "/") < 2; i++ {
		for _, name := range names {
			paths = append(paths, paths[i]+"/"+name)
		}
	}
	segment := rapid.SampledFrom([]string{"a", "b", "ab", "*", "**", "a*", "*a", "?", "[ab]", `[\^b]`, "[a-c]*"})
	set := rapid.Custom(func(t *rapid.T) described {
		d := described{Flat: rapid.IntRange(0, 5).Draw(t, "flat") == 5}
		for range rapid.IntRange(1, 2).Draw(t, "globs") {
			d.Globs = append(d.Globs, strings.Join(rapid.SliceOfN(segment, 1, 3).Draw(t, "glob"), "/"))
			d.DirOnly = append(d.DirOnly, rapid.IntRange(0, 3).Draw(t, "dir") == 3)
		}
		return d
	})
	rapid.Check(t, func(t *rapid.T) {
		all, none := rapid.SliceOfN(set, 1, 2).Draw(t, "all"), rapid.SliceOfN(set, 0, 3).Draw(t, "none")
		fits := func(path string) bool {
			return !slices.ContainsFunc(all, func(d described) bool { return !d.contains(path) }) &&
				!slices.ContainsFunc(none, func(d described) bool { return d.contains(path) })
		}
		var sets []*Set
		for _, d := range slices.Concat(all, none) {
			sets = append(sets, d.set())
		}
		path, found, err := Witness(sets[:len(all)], sets[len(all):], wildcard.NewBudget())
		switch at := slices.IndexFunc(paths, fits); {
		case err != nil:
			t.Fatal(err)
		case found && (!fits(path) || !isPath(path)):
			t.Fatalf("%q is no witness", path)
		case !found && at >= 0:
			t.Fatalf("missed %q", paths[at])
		}
	})
}

func TestWitnessRunsOutOfBudget(t *testing.T) {
	glob := Parse("*a" + strings.Repeat("?", 40))
	_, _, err := Witness([]*Set{{Glob: glob}}, []*Set{{Glob: glob}}, wildcard.NewBudget())
	if !errors.Is(err, wildcard.ErrBudget) {
		t.Errorf("got %v, want the budget's error", err)
	}
}

// FuzzParse checks that a witness is in its set, and holds the literals that an index relies on.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"**/A*.go", "a/**/**", `\[[!a-c]?`, "[", "[]", "a//b", "[z-a]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		set := &Set{Glob: Parse(text)}
		path, found, err := Witness([]*Set{set}, nil, wildcard.NewBudget())
		if err != nil || !found {
			return
		}
		if held, err := set.Contains(path, wildcard.NewBudget()); err == nil && !held {
			t.Errorf("%q is not in the set", path)
		}
		for i, piece := range set.Glob.Literals() {
			if at := strings.Index(strings.ToLower(path), piece); at < 0 || i == 0 && at > 0 {
				t.Errorf("%q lacks %q", path, piece)
			}
		}
	})
}
