package tier

import (
	"slices"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// rulesOf returns the stems of the rules that people write for a program: its name, and its name with each subcommand.
func rulesOf(call string, p *program) []string {
	stems := []string{call}
	for _, u := range p.uses {
		for _, s := range u.selectors {
			heads := []string{call}
			for i := 0; i < len(s.path) && !s.anywhere && u.Tier == Destructive; i++ {
				heads = extend(heads, s.path[i].words)
				stems = append(stems, heads...)
			}
		}
	}
	slices.Sort(stems)
	return slices.Compact(stems)
}

func TestDeniesCloseEveryRuleAndKeepOrdinaryExamples(t *testing.T) {
	closed := 0
	eachEntry(t, func(name string, p *program) {
		c, call := callOf(name)
		if c == nil {
			return
		}
		for _, stem := range rulesOf(call, p) {
			rule := []wildcard.Pattern{wildcard.Literal(stem), wildcard.Stars(stem + " *")}
			reach := c.Admits(rule, func(string) bool { return true })
			denies := denyList{}.with(reach.Deny...)
			for _, escape := range reach.Escapes {
				if denies = denies.with(escape.Deny...); escape.Deny != nil && !denies.stops(escape.Example) {
					t.Errorf("%s *: %q does not stop %s", stem, escape.Deny, escape.Example)
				}
			}
			asks := denyList{}.with(reach.Ask...)
			if after := c.Admits(rule, func(line string) bool { return !denies.stops(line) && !asks.stops(line) }); reach.Deny != nil {
				if closed++; after.Tier == Destructive || after.Example == "" {
					t.Errorf("%s *: beside %q it is %v: %s", stem, denies.texts(), after.Rating, after.Example)
				}
			}
			for _, u := range p.uses {
				for text := range strings.SplitSeq(u.exampleText, listSeparator) {
					line := strings.TrimSpace(call + " " + strings.TrimSuffix(text, "$"))
					if text == "" || u.frequency != ordinary || !rule[0].Match(line) && !rule[1].Match(line) {
						continue
					}
					// Denying a whole subcommand stops its dry run too.
					isDryRun := strings.Contains(line, "--dry-run") && denies.stops(strings.Replace(line, "--dry-run", "", 1))
					want := c.Command(line).Tier == Destructive
					if stops := denies.stops(line) || want && asks.stops(line); stops != want && !isDryRun && (!want || reach.Deny != nil) {
						t.Errorf("%s *: %q stops %s is %v", stem, denies.texts(), line, !want)
					}
				}
			}
		}
	})
	if closed < 50 {
		t.Errorf("only %d rules can be closed", closed)
	}
}

func TestDeniesStopEveryTier4Example(t *testing.T) {
	eachEntry(t, func(name string, p *program) {
		c, call := callOf(name)
		for _, u := range p.uses {
			if c == nil || u.Tier != Destructive || u.exampleText == "" {
				continue
			}
			for text := range strings.SplitSeq(u.exampleText, listSeparator) {
				line := strings.TrimSpace(call + " " + strings.TrimSuffix(text, "$"))
				if denies := c.Denies(line); !(denyList{}).with(denies...).stops(line) {
					t.Errorf("%q does not stop %s", denies, line)
				}
			}
		}
	})
}

// BenchmarkColdStart is what a check pays before its first rating: the index, and 60 common programs.
func BenchmarkColdStart(b *testing.B) {
	names := strings.Fields(`git gh npm npx pnpm yarn bun node python pip uv pytest ruff go cargo make just docker docker-compose kubectl
		helm terraform aws curl ssh psql bash env timeout xargs find grep rg sed awk jq cat ls tree sort echo rm cp mkdir chmod tar tee kill
		ps lsof brew dotnet mvn gradle bundle php tsc eslint vitest claude`)
	for b.Loop() {
		index := readEntries()
		for _, name := range names {
			if _, err := index[name].parse(name); err != nil {
				b.Fatal(err)
			}
		}
	}
}

func TestDeniesStopRareSpellings(t *testing.T) {
	for stem, want := range map[string]struct{ stopped, left []string }{
		"git push": {
			[]string{"-uvf origin main", "origin main -quf", "-vuf", "--del origin main", "--mirr", "--pru origin", "-qd origin main"},
			[]string{"-u origin my-fix", "-u origin perf --tags", "--dry-run", "--follow-tags", "--progress"},
		},
		"git reset": {[]string{"--hard", "--har", "HEAD~1 --ha", "--h HEAD"}, []string{"--soft HEAD~1", "HEAD a--h.txt"}},
	} {
		rule := []wildcard.Pattern{wildcard.Stars(stem + " *")}
		reach := Builtin().Admits(rule, func(string) bool { return true })
		denies := denyList{}.with(slices.Concat(reach.Deny, reach.Ask)...)
		for _, args := range slices.Concat(want.stopped, want.left) {
			line, stopped := stem+" "+args, slices.Contains(want.stopped, args)
			if got := Builtin().Command(line); denies.stops(line) != stopped || (got.Tier == Destructive) != stopped {
				t.Errorf("%s is %v; %q stops it: %v", line, got, denies.texts(), denies.stops(line))
			}
		}
	}
}

func TestGuardsStopEveryBundle(t *testing.T) {
	for stem, letters := range map[string]string{"git push": "uvq46fd", "rm": "fvdiIrR", "git checkout": "qlf"} {
		reach := Builtin().Admits([]wildcard.Pattern{wildcard.Stars(stem + " *")}, func(string) bool { return true })
		guards := slices.Concat(denyList{}.with(reach.Deny...), denyList{}.with(reach.Ask...))
		bundles, destructive := []string{"-"}, 0
		for i := 0; len(bundles[i]) < 5; i++ {
			for _, letter := range letters {
				bundles = append(bundles, bundles[i]+string(letter))
			}
		}
		for _, bundle := range bundles[1:] {
			for _, line := range []string{stem + " " + bundle + " x", stem + " x " + bundle} {
				if Builtin().Command(line).Tier != Destructive {
					continue
				}
				if destructive++; !guards.stops(line) {
					t.Fatalf("%q does not stop %s", guards.texts(), line)
				}
			}
		}
		if destructive < 100 {
			t.Errorf("only %d bundles of %s are destructive", destructive, stem)
		}
	}
}
