package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/engine/diff"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestCheckVerdict(t *testing.T) {
	empty, stale := project("", ""), project("", "allow: [Bash(ls *)]")
	unreviewed, approved := project(`"allow": ["Bash(ls *)"]`, ""), project(`"allow": ["Bash(ls *)"]`, "allow: [Bash(ls *)]")
	noManifest, owners := testkit.Files{".permgate.yml": ""}, testkit.Files{"CODEOWNERS": "* @acme/security"}
	onErrors, onWarnings := engine.CheckRequest{FailOn: finding.Error}, engine.CheckRequest{FailOn: finding.Warning}
	fromBase := engine.CheckRequest{FailOn: finding.Error, ManifestFromBase: true}
	for _, test := range []struct {
		name       string
		request    engine.CheckRequest
		base, head testkit.Files
		want       string
	}{
		{"an error fails", onErrors, nil, unreviewed, "failed; unreviewed-grant"},
		{"a warning passes", onErrors, nil, stale, "passed; stale-approval"},
		{"an error comes before a warning", onErrors, nil, project(`"deny": ["Write(a)"], "allow": ["Bash(ls *)"]`, ""), "failed; unreviewed-grant; dead-rule"},
		{"FailOn can fail a warning", onWarnings, nil, stale, "failed; stale-approval"},
		{"without FailOn nothing fails", engine.CheckRequest{}, nil, unreviewed, "passed; unreviewed-grant"},
		{"no manifest is no verdict", onErrors, nil, unreviewed.With(noManifest), "no verdict"},
		{"a log that is not there is no verdict", onErrors, nil, project("", "log: gone.jsonl"), "no verdict"},

		{"the base's warning is inherited", onErrors, stale.With(owners), stale, "passed; inherited stale-approval"},
		{"a new warning is not", onErrors, stale.With(owners), project(`"deny": ["Write(a)"]`, "allow: [Bash(ls *)]"), "passed; dead-rule; inherited stale-approval"},
		{"an error is never inherited", onErrors, unreviewed.With(owners), unreviewed, "failed; unreviewed-grant"},
		{"FailOn fails an inherited warning too", onWarnings, stale.With(owners), stale, "failed; inherited stale-approval"},
		{"owners do not concern an unrelated change", onErrors, empty, empty, "passed; inherited unowned-manifest"},
		{"a change cannot name its own owners", onErrors, empty, approved.With(owners), "passed; unowned-manifest; manifest-changed"},

		{"a change may approve its own grant", onErrors, empty.With(owners), approved, "passed; manifest-changed"},
		{"by the base's manifest it may not", fromBase, empty.With(owners), approved, "failed; unreviewed-grant; manifest-changed"},
		{"the base's approval counts", fromBase, approved.With(owners), unreviewed, "passed"},
		{"deleting the manifest does not evade it", fromBase, empty.With(owners), unreviewed.With(noManifest), "failed; unreviewed-grant"},
		{"a bad manifest in the base judges nothing", fromBase, project("", "alow: []"), approved, "no verdict"},
		{"ManifestFromBase needs a base", fromBase, nil, approved, "no verdict"},
	} {
		t.Run(test.name, func(t *testing.T) {
			test.request.Target = inMemory(test.head)
			if test.base != nil {
				test.request.Base = inMemory(test.base).Tree
			}
			wantLines(t, test.want, verdictOf(engine.Check(t.Context(), test.request)))
		})
	}
}

func verdictOf(result *engine.Result, err error) []string {
	if err != nil {
		return []string{"no verdict"}
	}
	lines := []string{"failed"}
	if result.Passed {
		lines[0] = "passed"
	}
	for _, found := range result.Findings {
		if found.Inherited {
			found.Check = "inherited " + found.Check
		}
		lines = append(lines, found.Check)
	}
	return lines
}

func TestFixDryRun(t *testing.T) {
	const resets, both = `"allow": ["Bash(git reset *)"]`, ".claude/settings.json; .permgate.yml"
	for _, test := range []struct {
		name  string
		files testkit.Files
		// edits lists what is edited or left, and then the gate's verdict on the result.
		edits, then string
	}{
		{"denies close a tier-4 rule", project(resets, "allow: [Bash(git reset *)]"), both, "passed"},
		{"it approves nothing", project(resets, ""), both, "failed; unreviewed-grant"},
		{"an accepted risk stays", project(resets, "allow: [{rule: Bash(git reset *), reason: fine, accept: [tier4-allowed]}]"), "", "passed"},
		{"a required guard returns", project("", "deny: [Bash(rm *)]"), settingsPath, "passed"},
		{"a preset's guards get a file", project("", "extends: [recommended@1]").With(testkit.Files{settingsPath: ""}), both, "passed"},
		{"a dead guard is mended", project(`"deny": ["Write(dist/**)"]`, ""), both, "passed"},
		{"a dead allow is not brought to life", project(`"allow": ["Write(dist/**)"]`, "allow: [Write(dist/**)]"), "", "passed; dead-rule"},
		{"a broken file is left", project(resets+",", "deny: [Bash(rm *)]"), "left " + settingsPath, "failed; invalid-config"},
	} {
		t.Run(test.name, func(t *testing.T) {
			repairs, err := engine.Fix(t.Context(), engine.FixRequest{Target: inMemory(test.files), DryRun: true})
			if err != nil {
				t.Fatal(err)
			}
			var edits []string
			fixed := test.files.With(nil)
			for _, edit := range repairs.Edits {
				edits, fixed[edit.Path] = append(edits, edit.Path), edit.After
			}
			for _, left := range repairs.Left {
				path, _, _ := strings.Cut(left, ":")
				edits = append(edits, "left "+path)
			}
			wantLines(t, test.edits, edits)
			result, err := engine.Check(t.Context(), engine.CheckRequest{Target: inMemory(fixed), FailOn: finding.Error})
			wantLines(t, test.then, verdictOf(result, err))
			if len(repairs.Edits) > 0 {
				difference, err := engine.Diff(t.Context(), inMemory(fixed), inMemory(test.files).Tree)
				if err != nil || len(difference.Changes) == 0 || diff.Widens(difference.Changes) {
					t.Errorf("want only narrower changes, got %+v, %v", difference.Changes, err)
				}
			}
		})
	}
}

func TestListSaysWhatIsReviewed(t *testing.T) {
	listing, err := engine.List(t.Context(), inMemory(project(
		`"allow": ["Bash(git status)", "Bash(ls -l)", "Bash(pwd)", "Bash(terraform destroy)"], "deny": ["Bash(rm *)"]`,
		"allow: [Bash(git status), Bash(ls *), {rule: Bash(pwd), expires: 2020-01-01}]\ndeny: [Bash(rm *)]")))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, entry := range listing.Entries {
		line := fmt.Sprint(entry.Kind, " ", entry.Subject, " ", entry.Reviewed)
		if entry.Tier != nil {
			line += fmt.Sprintf(" tier %d", *entry.Tier)
		}
		got = append(got, line)
	}
	wantLines(t, "allow Bash(git status) true tier 1; allow Bash(ls -l) true tier 1; allow Bash(pwd) false tier 1; "+
		"allow Bash(terraform destroy) false tier 4; deny Bash(rm *) true", got)
}

func TestExplain(t *testing.T) {
	const nested = "app/" + settingsPath
	target := inMemory(project(`"allow": ["Bash(make *)"], "deny": ["Bash(make deploy)", "Read(.env)"]`, "").With(testkit.Files{nested: "{}"}))
	for _, test := range []struct {
		name     string
		question engine.Question
		want     string
	}{
		{"the strictest part decides", engine.Question{Agent: "claude", Input: "make a && make deploy"}, "deny; Bash(make *); Bash(make deploy)"},
		{"a call without a rule asks", engine.Question{Agent: "claude", Input: "acme"}, "ask"},
		{"a tool takes its own rules", engine.Question{Agent: "claude", Tool: "Read", Input: ".env"}, "deny; Read(.env)"},
		{"a file chooses its configuration", engine.Question{File: nested, Input: "make a"}, "ask"},
		{"an agent without files has its defaults", engine.Question{Agent: "pi", Input: "make a"}, "ask"},
	} {
		t.Run(test.name, func(t *testing.T) {
			explained, err := engine.Explain(t.Context(), target, test.question)
			if err != nil {
				t.Fatal(err)
			}
			got := []string{explained.Verdict.String()}
			for _, part := range explained.Parts {
				if part.Rule != nil {
					got = append(got, part.Rule.Text)
				}
			}
			wantLines(t, test.want, got)
		})
	}
}

func TestDiffWithABrokenFile(t *testing.T) {
	sound, broken := inMemory(project(`"allow": ["Bash(make *)"]`, "")), inMemory(project(",", ""))
	if difference, err := engine.Diff(t.Context(), broken, sound.Tree); err == nil {
		t.Errorf("a broken change must not seem to narrow: %+v", difference)
	}
	if difference, err := engine.Diff(t.Context(), sound, broken.Tree); err != nil || len(difference.Defects) != 1 || !diff.Widens(difference.Changes) {
		t.Errorf("a broken base is named, and grants nothing: %+v, %v", difference, err)
	}
}

func TestReachRatesRisksAsCheckDoes(t *testing.T) {
	const pushes = `"allow": ["Bash(git push *)"]`
	unpinned := testkit.Files{".mcp.json": `{"mcpServers": {"db": {"command": "npx", "args": ["db"]}}}`}
	for _, test := range []struct {
		name  string
		files testkit.Files
		want  string
	}{
		{"it needs no manifest", unpinned, "warning mcp-unpinned"},
		{"checks sets the severity", project("", "checks: {mcp-unpinned: error}").With(unpinned), "error mcp-unpinned"},
		{"what is unreviewed is no risk", project(`"allow": ["Bash(ls *)"]`, "deny: [Bash(rm *)]"), ""},
		{"an accepted risk is still drawn", project(pushes, "allow: [{rule: Bash(git push *), reason: fine, accept: [tier4-allowed]}]"), "warning tier4-allowed"},
	} {
		t.Run(test.name, func(t *testing.T) {
			survey, err := engine.Reach(t.Context(), engine.SurveyRequest{Target: inMemory(test.files)})
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, found := range survey.Findings {
				got = append(got, fmt.Sprint(found.Severity, " ", found.Check))
			}
			wantLines(t, test.want, got)
		})
	}
}

// A drawing may have no repository behind it, so permgate fix is no remedy there.
func TestReachNamesTheDenyToAdd(t *testing.T) {
	survey, err := engine.Reach(t.Context(), engine.SurveyRequest{Target: inMemory(project(`"allow": ["Bash(git reset *)"]`, ""))})
	if err != nil || len(survey.Findings) != 1 || !strings.Contains(survey.Findings[0].Fix, "deny Bash(git reset") {
		t.Errorf("got %+v, %v", survey, err)
	}
}
