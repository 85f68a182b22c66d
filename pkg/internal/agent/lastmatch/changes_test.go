package lastmatch_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/lastmatch"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

func TestWidening(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1B2", 9)
	secretRule := `"*": "ask", "curl -H 'Authorization: Bearer ` + token + `' https://example.com": "allow"`
	guarded := bash(`{"*": "ask", "rm *": "deny"}`)
	for _, c := range []struct {
		name           string
		reviewed, live files
		want           []string
		example        string
	}{
		{"reorder", files{oc: bash(`{"*": "allow", "rm *": "deny"}`)}, files{oc: bash(`{"rm *": "deny", "*": "allow"}`)},
			[]string{oc + ": bash(*) deny>allow"}, "rm x"},
		{"reorder in pi", files{piMain: bash(`{"*": "allow", "rm *": "deny"}`)}, files{piMain: bash(`{"rm *": "deny", "*": "allow"}`)},
			[]string{piMain + ": bash(*) deny>allow"}, "rm x"},
		{"one move is one cause", files{oc: bash(`{"*": "allow", "rm *": "deny", "dd *": "deny"}`)}, files{oc: bash(`{"rm *": "deny", "dd *": "deny", "*": "allow"}`)},
			[]string{oc + ": bash(*) deny>allow"}, ""},
		{"appended deny", files{oc: guarded}, files{oc: bash(`{"*": "ask", "rm *": "deny", "git *": "deny"}`)}, nil, ""},
		{"swap without overlap", files{oc: bash(`{"*": "ask", "ls *": "allow", "rm *": "deny"}`)}, files{oc: bash(`{"*": "ask", "rm *": "deny", "ls *": "allow"}`)}, nil, ""},
		{"narrowed allow", files{oc: bash(`{"*": "ask", "git *": "allow"}`)}, files{oc: bash(`{"*": "ask", "git log *": "allow"}`)}, nil, ""},
		{"deleted rule", files{oc: bash(`{"rm *": "deny"}`)}, files{oc: `{}`}, []string{oc + ": bash(rm *) deny>allow"}, "rm x"},
		{"deleted file", files{oc: bash(`"ask"`)}, files{}, []string{oc + ": bash(*) ask>allow"}, ""},
		{"deleted file of allows", files{piMain: bash(`{"ls *": "allow"}`)}, files{}, nil, ""},
		{"new file of allows", files{}, files{oc: permission(`{"edit": "allow", "bash": {"git *": "allow"}}`)}, nil, ""},
		{"new file that asks", files{}, files{oc: permission(`"ask"`)}, nil, ""},
		{"read allow lifts the default for .env", files{}, files{oc: permission(`{"read": "allow"}`)}, []string{oc + ": read(*) ask>allow"}, "read .env"},
		{"outside folder", files{}, files{oc: permission(`{"external_directory": {"~/shared/*": "allow"}}`)},
			[]string{oc + ": external_directory(~/shared/*) ask>allow"}, "read ~/shared/x"},
		{"top-level star moves last", files{oc: permission(`{"*": "ask", "edit": "deny"}`)}, files{oc: permission(`{"edit": "deny", "*": "ask"}`)},
			[]string{oc + ": *(*) deny>ask"}, ""},
		{"pi's star has no place", files{piMain: permission(`{"*": "ask", "edit": "deny"}`)}, files{piMain: permission(`{"edit": "deny", "*": "ask"}`)}, nil, ""},
		{"wildcard tool keys", files{oc: permission(`{"db_*": "deny", "*_list": "ask"}`)}, files{oc: permission(`{"*_list": "ask", "db_*": "ask"}`)},
			[]string{oc + ": db_*(*) deny>ask"}, ""},
		{"legacy tools respelled", files{oc: `{"tools": {"write": false}}`}, files{oc: permission(`{"edit": "deny"}`)}, nil, ""},
		{"a map replaces a legacy ban", files{oc: `{"tools": {"bash": false}}`}, files{oc: `{"tools": {"bash": false}, "permission": {"bash": {"rm *": "deny"}}}`},
			[]string{oc + ": bash(*) deny>allow"}, ""},
		{"agent block", files{oc: guarded}, files{oc: `{"permission": {"bash": {"*": "ask", "rm *": "deny"}}, "agent": {"x": {"permission": {"bash": {"rm *": "ask"}}}}}`},
			[]string{oc + ": x/bash(rm *) deny>ask"}, ""},
		{"plan agent", files{oc: `{"default_agent": "plan"}`}, files{oc: `{"default_agent": "plan", "permission": {"edit": "allow"}}`},
			[]string{oc + ": edit(*) deny>allow"}, ""},
		{"agent file", files{oc: guarded}, files{oc: guarded, ocAgent: frontmatter("tools:", "  bash: true")}, []string{ocAgent + ": review/bash(*) ask>allow"}, ""},
		{"nested file", files{oc: guarded}, files{oc: guarded, "app/" + oc: bash(`{"make *": "allow"}`)}, []string{"app/" + oc + ": bash(make *) ask>allow"}, ""},
		{"the same allow in two files", files{oc: guarded}, files{oc: bash(`{"*": "ask", "rm *": "deny", "make": "allow"}`), ocUpper: bash(`{"make": "allow"}`)},
			[]string{ocUpper + ": bash(make) ask>allow"}, "make"},
		{"a deny in an upper file replaces a bare one", files{oc: bash(`"deny"`)}, files{oc: bash(`"deny"`), ocUpper: bash(`{"rm *": "deny"}`)},
			[]string{ocUpper + ": bash(*) deny>allow"}, ""},
		{"a lower file moves an upper deny", files{oc: bash(`{"*": "ask"}`), ocUpper: bash(`{"rm *": "deny"}`)},
			files{oc: bash(`{"rm *": "deny", "*": "ask"}`), ocUpper: bash(`{"rm *": "deny"}`)}, []string{oc + ": bash(*) deny>ask"}, "rm x"},
		{"an upper file masks an allow", files{oc: guarded, ocUpper: bash(`{"make *": "deny"}`)},
			files{oc: bash(`{"*": "ask", "rm *": "deny", "make x": "allow"}`), ocUpper: bash(`{"make *": "deny"}`)}, nil, ""},
		{"a map becomes a bare action", files{piMain: guarded, piAgent: frontmatter("permission:", "  bash:", "    *: ask")},
			files{piMain: guarded, piAgent: frontmatter("permission:", "  bash: ask")}, []string{piAgent + ": bash(rm *) deny>ask"}, "rm x"},
		{"ask is allow under yoloMode", files{piMain: `{"yoloMode": true, "permission": {"bash": {"rm *": "deny"}}}`},
			files{piMain: `{"yoloMode": true, "permission": {"bash": {"rm *": "ask", "ls": "allow"}}}`}, []string{piMain + ": bash(rm *) deny>allow"}, ""},
		{"pi asks for a wrapper anyway", files{piMain: bash(`{"*": "allow", "sudo *": "ask"}`)}, files{piMain: bash(`{"*": "allow"}`)}, nil, ""},
		{"the path gate still denies", files{piMain: permission(`{"*": "allow", "path": {"*.env": "deny"}, "read": {"*.env": "deny"}}`)},
			files{piMain: permission(`{"*": "allow", "path": {"*.env": "deny"}}`)}, nil, ""},
		{"a path as typed", files{}, files{piMain: permission(`{"read": {"./*": "allow"}}`)}, []string{piMain + ": read(./*) ask>allow"}, "read ./x"},
		{"an earlier MCP name takes over", files{piMain: permission(`{"mcp": {"db": "deny"}}`)}, files{piMain: permission(`{"mcp": {"db": "deny", "db_*": "ask"}}`)},
			[]string{piMain + ": mcp(db_*) deny>ask"}, ""},
		{"dead guards", files{oc: permission(`{"write": "deny", "read": {"~/.ssh/*": "deny"}, "bash": {"cd *": "deny", "curl * | sh": "deny", "rm:*": "deny"}}`)}, files{oc: `{}`}, nil, ""},
		{"an operator in quotes", files{oc: bash(`{"*|*sh*": "deny"}`)}, files{oc: `{}`}, []string{oc + ": bash(*|*sh*) deny>allow"}, ""},
		{"a secret beside a new deny", files{oc: bash(`{` + secretRule + `}`)}, files{oc: bash(`{` + secretRule + `, "rm *": "deny"}`)}, nil, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			changes := gate(t, c.reviewed, c.live)
			if d := cmp.Diff(c.want, wider(changes)); d != "" {
				t.Fatalf("check (-want +got):\n%s", d)
			}
			if d := cmp.Diff(c.want, wider(diff(t, c.reviewed, c.live))); d != "" {
				t.Errorf("diff (-want +got):\n%s", d)
			}
			if c.example != "" && changes[0].Example.Example() != c.example {
				t.Errorf("example %q, want %q", changes[0].Example.Example(), c.example)
			}
			if again := gate(t, c.live, c.live); len(again) > 0 {
				t.Errorf("approval leaves %v", again)
			}
		})
	}
}

func TestLegacySectionThatReordersAnotherFileIsReviewed(t *testing.T) {
	content := files{oc: bash(`"allow"`), ocUpper: `{"tools": {"bash": false}}`}
	if items := read(content)[ocUpper].Items; len(items) != 1 || !items[0].Grants || !items[0].Guards {
		t.Errorf("items %v, want one that grants and guards", items)
	}
	content[oc] = permission(`{"edit": "ask"}`)
	if items := read(content)[ocUpper].Items; len(items) != 0 {
		t.Errorf("items %v, want none where the order changes no verdict", items)
	}
}

func TestBudgetEndsAnalysis(t *testing.T) {
	t.Parallel()
	var keys []string
	for i := range 40 {
		keys = append(keys, fmt.Sprintf(`"*k%d.*": "deny"`, i))
	}
	file := read(files{oc: permission(`{` + strings.Join(keys, ",") + `}`)})[oc]
	_, err := file.Policy.(lastmatch.Policy).Changes(file.Policy.(agent.OrderedPolicy).WithReviewed(func(string) []agent.OrderedRule { return nil }))
	if !errors.Is(err, wildcard.ErrBudget) {
		t.Errorf("error %v, want the budget's", err)
	}
}

// No index tells such rules apart, so each would have to be tried against all the others.
func TestThousandsOfRulesWithOneStartAreRefused(t *testing.T) {
	t.Parallel()
	rules := []string{`"*": "ask"`}
	for i := range 8000 {
		rules = append(rules, fmt.Sprintf(`"git * --x%d*": %q`, i, agent.Verdict(1+i%2*2)))
	}
	policy := read(files{oc: bash(`{` + strings.Join(rules, ",") + `}`)})[oc].Policy.(lastmatch.Policy)
	_, changesErr := policy.Changes(policy.WithReviewed(func(string) []agent.OrderedRule { return nil }))
	_, assessErr := policy.Assess()
	_, lintErr := policy.Lint()
	for _, err := range []error{changesErr, assessErr, lintErr} {
		if !errors.Is(err, wildcard.ErrBudget) {
			t.Errorf("error %v, want the budget's", err)
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	for _, size := range []int{150, 1000, 10000} {
		rules := []string{`"*": "ask"`}
		for i := range size {
			rules = append(rules, fmt.Sprintf(`"make target%d *": %q`, i, agent.Verdict(1+i%2*2)))
		}
		reviewed, live := files{oc: bash(`{` + strings.Join(rules[:size], ",\n") + `}`)}, files{oc: bash(`{` + strings.Join(rules, ",\n") + `}`)}
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				gate(b, reviewed, live)
				policy := read(live)[oc].Policy.(lastmatch.Policy)
				_, lintErr := policy.Lint()
				if _, err := policy.Assess(); errors.Join(err, lintErr) != nil {
					b.Fatal(errors.Join(err, lintErr))
				}
			}
		})
	}
}
