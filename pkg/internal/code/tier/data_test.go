package tier

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gopkg.in/yaml.v3"

	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
	"github.com/permgate/permgate/pkg/internal/testkit"
	"github.com/permgate/permgate/policies"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// The catalogue is read by a line scanner for speed. It must see what a YAML parser sees.
func TestFilesAreYAML(t *testing.T) {
	files, err := fs.Glob(policies.Files, "tiers/*.yml")
	if err != nil || len(files) == 0 {
		t.Fatalf("no files: %v", err)
	}
	owners := map[string]string{}
	for _, file := range files {
		data, _ := policies.Files.ReadFile(file)
		var want map[string][]map[string]string
		if err := yaml.Unmarshal(data, &want); err != nil {
			t.Errorf("%s: %v", file, err)
			continue
		}
		got := map[string][]map[string]string{}
		for _, r := range splitEntries(file, strings.ReplaceAll(string(data), "\n", "\r\n")) {
			for _, f := range r.fields() {
				if !f.isDetail() {
					got[r.names] = append(got[r.names], map[string]string{})
				}
				got[r.names][len(got[r.names])-1][f.key] = f.value
				for name := range strings.FieldsSeq(f.value) {
					if f.key == "for" && !slices.Contains(strings.Fields(r.names), name) {
						t.Errorf("%s is not one of %s", name, r.names)
					}
				}
			}
			for name := range strings.FieldsSeq(strings.ToLower(r.names)) {
				if other, taken := owners[name]; taken {
					t.Errorf("%s is in %s and %s", name, other, file)
				}
				owners[name] = file
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-yaml +scanner):\n%s", file, diff)
		}
	}
}

// eachEntry calls check with each entry under each of its names.
func eachEntry(t *testing.T, check func(name string, p *program)) {
	t.Helper()
	for _, name := range slices.Sorted(maps.Keys(entries())) {
		if _, err := entries()[name].parse(name); err != nil {
			t.Fatal(err)
		}
		check(name, builtin(name))
	}
}

// callOf returns the catalogue and the words that call an entry, or nil for a table.
func callOf(name string) (*Catalogue, string) {
	switch kind, rest, _ := strings.Cut(name, ":"); {
	case kind == "table":
		return nil, ""
	case kind == "py" && rest != "":
		return Builtin(), "python3 -m " + rest
	case kind == "ps":
		return Builtin().ForPowerShell(), rest
	case kind == "verb":
		return Builtin().ForPowerShell(), rest + "-Thing"
	case name[0] == '@':
		return Builtin(), "npx " + name
	case name == "time" || name == "let":
		return Builtin(), `\` + name // not the keyword
	}
	return Builtin(), name
}

func TestExamplesMeetTheirOwnLine(t *testing.T) {
	eachEntry(t, func(name string, p *program) {
		if !strings.Contains(entries()[name].body, " eg: ") {
			t.Errorf("%s has no example", name)
		}
		c, call := callOf(name)
		for _, u := range p.uses {
			if u.exampleText == "" {
				continue
			}
			for i, text := range strings.Split(u.exampleText, listSeparator) {
				if c == nil {
					got, _ := rateWords(name, strings.Fields(text)...)
					if name == "table:write" {
						got = ratePath(true, text)
					}
					if got != u.Rating {
						t.Errorf("%s: %s is %v, want %v", name, text, got, u.Rating)
					}
					continue
				}
				line := call + " " + strings.TrimSuffix(text, "$")
				if _, err := c.commands(line); err != nil {
					t.Fatalf("%s: %v", line, err)
				}
				s := p.match(p.examplesOf(u)[i])
				if s == nil || s.use != u {
					t.Errorf("%s does not meet %q; it is %v", line, u.Reason, c.Command(line))
				} else if got := c.Command(line); got.Tier != u.Tier && (s.code() == plainWord || got.Tier < u.Tier || got.Tier == Destructive) {
					t.Errorf("%s is %v, want tier %d", line, got, u.Tier)
				}
			}
		}
	})
}

// A selector that an earlier line hides, or that no command can be made for, would fail silently.
func TestEverySelectorIsReached(t *testing.T) {
	eachEntry(t, func(name string, p *program) {
		for _, u := range p.uses {
			for i, s := range u.selectors {
				for _, term := range s.terms {
					if term.value != nil && term.value.regexp != nil {
						if _, err := term.value.regexp(); err != nil {
							t.Errorf("%s: %v", name, err)
						}
					}
				}
				if strings.HasPrefix(name, "table:") || u.frequency == onlySpelled {
					continue
				}
				open := openCommand{pattern: wildcard.Any, start: "x", args: p.parse(nil)}
				made, reached := 0, false
				for line := range open.spellings(s, "") {
					commands, _ := shell.Commands(line)
					got := p.match(p.parse(commands[0].Words[1:]))
					made, reached = made+1, reached || got != nil && got.use == u
				}
				if made > 0 && !reached || made == 0 && u.exampleText == "" {
					t.Errorf("%s: selector %d of %q is never reached (%d commands made)", name, i+1, u.Reason, made)
				}
			}
		}
	})
}

func TestUsualArgumentsAreClassified(t *testing.T) {
	eachEntry(t, func(name string, p *program) {
		for args := range strings.SplitSeq(p.usual, listSeparator) {
			if args != "" && Builtin().Command(name+" "+args).Tier == Unclassified {
				t.Errorf("%s %s is unclassified", name, args)
			}
		}
	})
}

func TestBadEntries(t *testing.T) {
	for _, body := range []string{"- style: loud", "- eg: a", "- 5 reads: any", "- reads: any", "- 1 reads: <what>", "- 1 reads: -a="} {
		if _, err := (&entryText{body: body}).parse("x"); err == nil {
			t.Errorf("%q was accepted", body)
		}
	}
}
