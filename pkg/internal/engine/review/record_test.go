package review_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"gopkg.in/yaml.v3"

	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

type writer func(*review.Ledger) (review.Outcome, error)

func approve(request review.Request, subjects ...string) writer {
	request.Subjects, request.Now = subjects, time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	return func(ledger *review.Ledger) (review.Outcome, error) { return ledger.Approve(request) }
}

func drop(subjects ...string) writer {
	return func(ledger *review.Ledger) (review.Outcome, error) {
		outcome, _, err := ledger.Drop(review.Request{Subjects: subjects})
		return outcome, err
	}
}

func requireGuards(except ...review.Step) writer {
	return func(ledger *review.Ledger) (review.Outcome, error) { return ledger.RequireGuards(except) }
}

var (
	adopt      = (*review.Ledger).Adopt
	prune      = func(ledger *review.Ledger) (review.Outcome, error) { return ledger.Prune(nil) }
	named, all = review.Request{}, review.Request{All: true}
	mixed      = claude(`"allow": ["Bash(ls *)", "Bash(make *)"], "deny": ["Bash(rm *)"]`)
	twoFiles   = mixed.With(testkit.Files{"app/" + settings: mixed[settings]})
)

// decoded leaves out the layout, which package manifest tests.
func decoded(t *testing.T, text string) (tree any) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), &tree); err != nil {
		t.Fatal(err)
	}
	return tree
}

func TestTheManifestThatResults(t *testing.T) {
	const acceptedMode = "settings: [{key: permissions.defaultMode, value: acceptEdits, reason: fine, accept: [tier4-allowed]}]"
	const keptOnPurpose = "allow: [{rule: Bash(ls *), reason: seasonal, accept: [stale-approval]}]"
	for _, test := range []struct {
		name        string
		files       testkit.Files
		write       writer
		start, want string
	}{
		{"adopt records grants and guards", mixed, adopt, "", "allow: [Bash(ls *), Bash(make *)]\ndeny: [Bash(rm *)]"},
		{"adopt marks a guard setting", testkit.Files{settings: `{"sandbox": {"enabled": true}}`}, adopt, "", "settings: [{key: sandbox.enabled, value: true, guard: true}]"},
		{"adopt keeps the order of ordered rules", opencode(`"*": "ask", "rm *": "deny", "ls *": "allow"`), adopt, "", ordered(askAll, denyRm, allowLs)},
		{"adopt stores no secret", claude(`"allow": ["Bash(PGPASSWORD=k3v9x2m8q7w4 psql *)"]`), adopt, "", "allow: [Bash(PGPASSWORD=REDACTED psql *)]"},

		{"approve takes only what is named", mixed, approve(named, "Bash(ls *)"), "", "allow: [Bash(ls *)]"},
		{"approve knows another spelling", mixed, approve(named, "Bash(ls:*)"), "", "allow: [Bash(ls *)]"},
		{"approve --all keeps a missing guard", mixed, approve(all), "ask: [Bash(curl *)]", "allow: [Bash(ls *), Bash(make *)]\nask: [Bash(curl *)]"},
		{"approve --all leaves an exception that opens a guard", claude(`"deny": ["Read(*.pem)", "Read(!a.pem)"]`), approve(all), "deny: [Read(*.pem)]", "deny: [Read(*.pem)]"},
		{"a named exception follows its guard", claude(`"deny": ["Read(*.pem)", "Read(!a.pem)", "Read(*.key)"]`), approve(named, "Read(!a.pem)"), "deny: [Read(*.pem), Read(*.key)]", "deny: [Read(*.pem), Read(!a.pem), Read(*.key)]"},
		{"approve --file keeps to that file", twoFiles, approve(review.Request{File: "app/" + settings}, "Bash(ls *)"), "", "files: {app/.claude/settings.json: {allow: [Bash(ls *)]}}"},
		{"approve records a review", mixed, approve(review.Request{Review: manifest.Review{Reason: "builds", Accept: []string{"tier4-allowed"}}}, "Bash(make *)"), "", "allow: [{rule: Bash(make *), reason: builds, accept: [tier4-allowed]}]"},
		{"approve can lift an expiry", mixed, approve(review.Request{NoExpiry: true}, "Bash(ls *)"), "allow: [{rule: Bash(ls *), reason: reads, expires: 2020-01-01}]", "allow: [{rule: Bash(ls *), reason: reads}]"},
		{"approving again keeps a guard", testkit.Files{settings: `{"sandbox": {"enabled": true}}`}, approve(review.Request{Review: manifest.Review{Reason: "policy"}}, "sandbox.enabled=true"), "settings: [{key: sandbox.enabled, value: true, guard: true}]", "settings: [{key: sandbox.enabled, value: true, guard: true, reason: policy}]"},
		{"accept does not pass to a new value", claude(`"defaultMode": "bypassPermissions"`), approve(all), acceptedMode, "settings: [{key: permissions.defaultMode, value: bypassPermissions, reason: fine}]"},
		{"approving an ordered rule retires no guard", opencode(`"*": "ask", "ls *": "allow"`), approve(all), ordered(askAll, denyRm), ordered(askAll, allowLs, denyRm)},

		{"drop retires only what is named", nil, drop("Bash(rm:*)"), "deny: [Bash(rm *), Bash(curl *)]", "deny: [Bash(curl *)]"},
		{"a path drops the guards that it lacks", mixed, drop(settings), "ask: [Bash(ssh *)]\ndeny: [Bash(rm *), Bash(curl *)]", "deny: [Bash(rm *)]"},
		{"drop retires an ordered guard", opencode(`"*": "ask"`), drop("bash(rm *)"), ordered(askAll, denyRm), ordered(askAll)},

		{"prune removes a stale approval and no guard", mixed, prune, "allow: [Bash(ls *), Bash(go *)]\ndeny: [Bash(curl *)]", "allow: [Bash(ls *)]\ndeny: [Bash(curl *)]"},
		{"prune narrows an entry, and keeps its terms", claude(`"allow": ["Bash(git log *)"]`), prune, "allow: [{rule: Bash(git *), reason: trial, expires: 2031-01-01}]", "allow: [{rule: Bash(git log *), reason: trial, expires: 2031-01-01}]"},
		{"prune leaves what accepts being stale", nil, prune, keptOnPurpose, keptOnPurpose},
		{"prune leaves a broken file's entries", testkit.Files{settings: "{"}, prune, "allow: [Bash(ls *)]", "allow: [Bash(ls *)]"},
		{"prune removes a stale ordered allow", opencode(`"*": "ask"`), prune, ordered(askAll, allowLs), ordered(askAll)},

		{"requiring guards approves nothing", mixed, requireGuards(), "", "deny: [Bash(rm *)]"},
		{"a hook that blocks is a grant first", hook("PreToolUse", "Bash", "vet"), requireGuards(), "", ""},
		{"a guard that was just dropped is not required", mixed, requireGuards(review.Step{File: settings, Subject: "Bash(rm *)"}), "", ""},
		{"an ordered guard is required", opencode(`"*": "ask", "rm *": "deny"`), requireGuards(), ordered(askAll), ordered(askAll, denyRm)},
		{"an ordered guard brings no allow with it", opencode(`"*": "ask", "ls *": "allow", "rm *": "deny"`), requireGuards(), ordered(askAll), ordered(askAll)},
	} {
		t.Run(test.name, func(t *testing.T) {
			outcome, err := test.write(ledgerOf(t, test.files, test.start, ""))
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(decoded(t, "version: 1\n"+test.want), decoded(t, string(outcome.Manifest.Document.Data))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestRefusedRequests(t *testing.T) {
	for _, test := range []struct {
		name           string
		files          testkit.Files
		write          writer
		manifest, want string
	}{
		{"nothing is approved ahead of its grant", mixed, approve(named, "Bash(go *)"), "", "no agent file grants Bash(go *)"},
		{"a subject in two files needs --file", twoFiles, approve(named, "Bash(ls *)"), "", "--file"},
		{"an expired approval needs a new date", mixed, approve(named, "Bash(ls *)"), "allow: [{rule: Bash(ls *), expires: 2029-12-31}]", "--expires"},
		{"a preset's guard cannot be dropped", mixed, drop("Bash(sudo *)"), "extends: [recommended@1]", "cannot be dropped"},
		{"a path drops no guard that is in force", mixed, drop(settings), "deny: [Bash(rm *)]", "lacks no guard"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if _, err := test.write(ledgerOf(t, test.files, test.manifest, "")); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want an error with %q", err, test.want)
			}
		})
	}
}

func TestASecretInANameIsNotStored(t *testing.T) {
	const token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
	files := testkit.Files{"opencode.json": `{"permission": {"` + token + `": "deny"},
		"agent": {"` + token + `": {"permission": {"bash": {"*": "ask", "ls": "allow"}}}}}`}
	outcome, err := ledgerOf(t, files, "", "").Adopt()
	if err != nil {
		t.Fatal(err)
	}
	stored := string(outcome.Manifest.Document.Data)
	if strings.Contains(stored, token) || strings.Count(stored, secret.Placeholder) != 3 {
		t.Errorf("the manifest is:\n%s", stored)
	}
	// Version 1 stored such names as they were.
	for _, text := range []string{stored, strings.ReplaceAll(stored, secret.Placeholder, token)} {
		file := ledgerOf(t, files, strings.TrimPrefix(text, "version: 1\n"), "").File("opencode.json")
		if len(file.Missing) > 0 || slices.ContainsFunc(file.Rows, (*review.Row).Pending) {
			t.Errorf("these entries do not meet the file:\n%s", text)
		}
	}
}
