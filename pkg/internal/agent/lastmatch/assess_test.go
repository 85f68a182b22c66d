package lastmatch_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/lastmatch"
	"github.com/permgate/permgate/pkg/internal/agent/notation"
	"github.com/permgate/permgate/pkg/internal/code/tier"
)

// destructive returns the rules rated tier 4, having checked that each example runs.
func destructive(t *testing.T, content files) []string {
	t.Helper()
	var rules []string
	all := read(content)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		assessments, err := all[path].Policy.(lastmatch.Policy).Assess()
		if err != nil {
			t.Fatal(err)
		}
		for _, a := range assessments {
			if a.Tier != tier.Destructive || a.Example == (agent.Call{}) { // the second repeats a broader rule
				continue
			}
			if got := all[path].Policy.Decide(a.Example).Verdict; got != agent.Allow || a.Rule.Span.File != path {
				t.Errorf("%s in %s: %v is %s", a.Rule.Text, a.Rule.Span.File, a.Example, got)
			}
			rules = append(rules, a.Rule.Text)
		}
	}
	return rules
}

func TestAssess(t *testing.T) {
	const byDefault = "the default permission"
	for _, c := range []struct {
		name    string
		content files
		want    []string
	}{
		{"no permission", files{oc: `{}`}, []string{byDefault}},
		{"two files without one", files{oc: `{}`, ocUpper: `{}`}, []string{byDefault}},
		{"allows that repeat the default", files{oc: permission(`{"edit": "allow", "bash": {"git *": "allow", "rm *": "allow"}}`)}, []string{byDefault}},
		{"star", files{oc: permission(`{"*": "allow"}`)}, []string{"*(*)"}},
		{"star and repeats", files{oc: `{"permission": {"*": "allow", "read": "allow", "bash": "allow"}, "agent": {"a": {"tools": {"bash": true}}}}`}, []string{"bash(*)"}},
		{"denies do not close the default", files{oc: bash(`{"rm *": "deny"}`)}, []string{byDefault}},
		{"ask first", files{oc: bash(ordered)}, nil},
		{"a specific rule", files{oc: bash(`{"*": "ask", "git push *": "allow", "ls *": "allow"}`)}, []string{"bash(git push *)"}},
		{"a shadowed allow", files{oc: bash(`{"git push *": "allow", "*": "ask"}`)}, nil},
		{"an agent file", files{oc: bash(`"ask"`), ocAgent: frontmatter("permission:", "  bash: allow")}, []string{"review/bash(*)"}},
		{"pi asks by default", files{piMain: `{}`}, nil},
		{"pi asks for wrappers", files{piMain: bash(`{"sudo *": "allow"}`)}, nil},
		{"a gate that another holds back", files{piMain: permission(`{"external_directory": {"~/.ssh/*": "allow"}}`)}, nil},
		{"keys outside the project", files{piMain: permission(`{"external_directory": {"~/.ssh/*": "allow"}, "read": {"src/*": "allow", "~/.ssh/*": "allow"}}`)},
			[]string{"external_directory(~/.ssh/*)", "read(~/.ssh/*)"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if d := cmp.Diff(c.want, destructive(t, c.content)); d != "" {
				t.Errorf("(-want +got):\n%s", d)
			}
		})
	}
}

func TestRepairClosesARule(t *testing.T) {
	for _, path := range []string{oc, piMain} {
		fixed, _ := repair(t, files{path: bash("{\n  \"*\": \"ask\",\n  \"git push *\": \"allow\" // ours\n}")}, path)
		file := read(files{path: fixed})[path]
		if open := destructive(t, files{path: fixed}); open != nil || !strings.Contains(fixed, "\"git push *\": \"allow\", // ours\n  \"git push") {
			t.Errorf("%v is still open in:\n%s", open, fixed)
		}
		if verdict(file, "", "git push origin main -f") != agent.Deny || verdict(file, "", "git push -u origin my-fix") != agent.Allow {
			t.Errorf("wrong verdicts under:\n%s", fixed)
		}
		if problems := lint(t, file); len(problems) > 0 {
			t.Errorf("the repair adds %v", problems)
		}
	}
}

func TestRepairAddsNoRedundantDeny(t *testing.T) {
	content := files{oc: bash(`{"*": "ask", "git checkout *": "allow", "git reset *": "allow", "git stash *": "allow", "find *": "allow"}`)}
	fixed, result := repair(t, content, oc)
	if problems := lint(t, read(files{oc: fixed})[oc]); len(result.Done) == 0 || len(problems) > 0 {
		t.Errorf("the repair leaves %v in:\n%s", problems, fixed)
	}
}

func TestBreaches(t *testing.T) {
	const destroy = "Bash(terraform destroy *)"
	for _, c := range []struct {
		name, path, content, never string
		want                       []string
	}{
		{"the default", oc, `{}`, destroy, []string{"the default permission"}},
		{"a broad rule", oc, bash(`{"*": "ask", "terraform *": "allow"}`), destroy, []string{"bash(terraform *)"}},
		{"a later guard", oc, bash(`{"*": "ask", "terraform *": "allow", "terraform destroy *": "ask"}`), destroy, nil},
		{"a wrapper", oc, bash(`{"*": "ask", "timeout *": "allow"}`), destroy, []string{"bash(timeout *)"}},
		{"a shell behind a guarded wrapper", oc, bash(`{"*": "ask", "timeout *": "allow", "timeout * terraform *": "deny"}`), destroy, []string{"bash(timeout *)"}},
		{"a wrapper in pi", piMain, bash(`{"timeout *": "allow"}`), destroy, nil},
		{"past a guard under star", piMain, bash(`{"*": "allow", "terraform *": "deny"}`), destroy, []string{"bash(*)"}},
		{"yoloMode", piMain, `{"yoloMode": true}`, destroy, []string{"the default permission"}},
		{"an agent block", oc, `{"permission": "ask", "agent": {"a": {"permission": {"bash": {"terraform *": "allow"}}}}}`, destroy, []string{"a/bash(terraform *)"}},
		{"the default asks for .env", oc, `{}`, "Read(./.env)", nil},
		{"a path", oc, permission(`{"*": "ask", "read": {"Secrets/*": "allow", "src/*": "allow"}}`), "Read(/Secrets/**)", []string{"read(Secrets/*)"}},
		{"a guarded path", oc, permission(`{"read": {"*secrets/*": "deny"}}`), "Read(secrets/**)", nil},
		{"Edit covers pi's write", piMain, permission(`{"write": "allow"}`), "Edit(/.github/**)", []string{"write(*)"}},
		{"a host", oc, `{}`, "WebFetch(domain:example.com)", []string{"the default permission"}},
		{"a whole tool", oc, permission(`{"webfetch": "ask"}`), "WebFetch", nil},
		{"a server", oc, permission(`{"db_*": "ask", "db_query": "allow"}`), "mcp__db", []string{"db_query(*)"}},
		{"a server's tool in pi", piMain, permission(`{"mcp": {"db": "allow"}}`), "mcp__db__drop", []string{"mcp(db)"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			breaches, err := read(files{c.path: c.content})[c.path].Policy.(lastmatch.Policy).Breaches(notation.Demand(c.never, finding.Span{}))
			var got []string
			for _, breach := range breaches {
				got = append(got, breach.Rule.Text)
			}
			if d := cmp.Diff(c.want, got); d != "" || err != nil {
				t.Errorf("%v %v (-want +got):\n%s", err, breaches, d)
			}
		})
	}
}
