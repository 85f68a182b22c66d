package wildcard

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func patterns(texts ...string) []Pattern {
	var out []Pattern
	for _, text := range texts {
		out = append(out, StarsAndMarks(text))
	}
	return out
}

func asRegexp(pattern string) *regexp.Regexp {
	quoted := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern))
	return regexp.MustCompile(`(?s)\A` + quoted + `\z`)
}

func TestLiteralWildcardCharacters(t *testing.T) {
	pattern := Join(Literal("git * "), Any)
	got := []bool{pattern.Match("git * x"), pattern.Match("git push x"), Stars("a?").Match("ab"), Stars("a?").Match("a?")}
	if diff := cmp.Diff([]bool{true, false, false, true}, got); diff != "" {
		t.Error(diff)
	}
}

func TestWitness(t *testing.T) {
	for _, test := range []struct {
		all, none []string
		want      string // "-" for none
	}{
		{[]string{"rm *"}, nil, "rm x"},
		{[]string{"rm *"}, []string{"rm x*"}, "rm y"},
		{[]string{"git push *"}, []string{"git *"}, "-"},
		{[]string{"git *", "* --force"}, nil, "git --force"},
		{[]string{"git *", "go *"}, nil, "-"},
		{[]string{"a*"}, []string{"a", "a?", "a??*"}, "-"},
		{[]string{"a*"}, []string{"a?*"}, "a"},
	} {
		got, found, err := Witness(patterns(test.all...), patterns(test.none...), NewBudget())
		if !found {
			got = "-"
		}
		if got != test.want || err != nil {
			t.Errorf("Witness(%q, %q) = %q, %v; want %q", test.all, test.none, got, err, test.want)
		}
	}
}

func TestWitnessRunsOutOfBudget(t *testing.T) {
	hard := patterns("*a"+strings.Repeat("?", 40), "*")
	_, _, err := Witness([]Pattern{StarsAndMarks(strings.Repeat("*a", 60) + "*"), Any}, hard[:1], &Budget{left: 1})
	if !errors.Is(err, ErrBudget) {
		t.Errorf("got %v, want ErrBudget", err)
	}
}

func TestSetsAgreeWithBruteForce(t *testing.T) {
	texts := []string{""}
	for i := 0; len(texts[i]) < 6; i++ {
		texts = append(texts, texts[i]+"a", texts[i]+"b", texts[i]+"c")
	}
	pattern := rapid.Map(rapid.StringOfN(rapid.RuneFrom([]rune("ab**?")), 0, 5, -1), StarsAndMarks)
	rapid.Check(t, func(t *rapid.T) {
		all, none := rapid.SliceOfN(pattern, 1, 2).Draw(t, "all"), rapid.SliceOfN(pattern, 0, 3).Draw(t, "none")
		fits := func(text string) bool {
			return !slices.ContainsFunc(all, func(p Pattern) bool { return !p.Match(text) }) &&
				!slices.ContainsFunc(none, func(p Pattern) bool { return p.Match(text) })
		}
		witness, found, err := Witness(all, none, NewBudget())
		if err != nil || found && !fits(witness) || !found && slices.ContainsFunc(texts, fits) {
			t.Fatalf("Witness(%v, %v) = %q, %v, %v", all, none, witness, found, err)
		}

		index := NewIndex(none)
		near := index.Near(all[0])
		for _, text := range texts {
			matching := index.Matching(text)
			for i, p := range none {
				if p.Match(text) != slices.Contains(matching, i) || p.Match(text) && all[0].Match(text) && !slices.Contains(near, i) {
					t.Fatalf("the index misses %v on %q", p, text)
				}
			}
		}
	})
}

func FuzzMatch(f *testing.F) {
	f.Add("git * --force*", "git push --force-with-lease")
	f.Add("*?é", "ñé")
	f.Add("a**b?", "a\nb")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		if !utf8.ValidString(pattern) || !utf8.ValidString(text) || len(pattern) > 200 {
			t.Skip()
		}
		if got, want := StarsAndMarks(pattern).Match(text), asRegexp(pattern).MatchString(text); got != want {
			t.Errorf("%q on %q = %v, want %v", pattern, text, got, want)
		}
	})
}
