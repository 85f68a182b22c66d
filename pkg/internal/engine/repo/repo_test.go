package repo_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const (
	settings = ".claude/settings.json"
	yml      = ".permgate.yml"
	version  = "version: 1\n"
)

func open(t *testing.T, files testkit.Files, policy string) *repo.Repository {
	t.Helper()
	r, err := repo.Open(t.Context(), repo.Options{Tree: repo.Tree{Files: files.FS()}, PolicyText: policy})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r
}

func wantInventory(t *testing.T, r *repo.Repository, want string) {
	t.Helper()
	var got []string
	for _, file := range r.Inventory {
		if file.Absent {
			got = append(got, "no "+file.Key())
		} else {
			got = append(got, file.Key())
		}
	}
	for _, file := range r.Hidden {
		got = append(got, "hidden "+file.Key())
	}
	if r.Excluded > 0 {
		got = append(got, fmt.Sprint(r.Excluded, " excluded"))
	}
	if diff := cmp.Diff(want, strings.Join(got, ", ")); diff != "" {
		t.Error(diff)
	}
}

func TestInventory(t *testing.T) {
	fixtures := testkit.Files{settings: "{}", "testdata/a/.mcp.json": "{}", "testdata2/.mcp.json": "{}"}
	for _, test := range []struct {
		name                   string
		files                  testkit.Files
		manifest, policy, want string
	}{
		{"the main file is always listed", testkit.Files{"CLAUDE.md": "Text.", "settings.json": "{}"}, "", "", "no .claude/settings.json"},
		{"every client's files are found", testkit.Files{settings: "{}", ".codex/config.toml": "#", ".mcp.json": "{}", ".pi/settings.json": "{}", "opencode.json": "{}"}, "", "", ".claude/settings.json, .codex/config.toml, .mcp.json, .pi/settings.json, opencode.json"},
		{"depth and letter case hide nothing", testkit.Files{settings: "{}", "a/b/.Claude/Settings.JSON": "{}"}, "", "", ".claude/settings.json, a/b/.Claude/Settings.JSON"},
		{"a file that the manifest names is absent", testkit.Files{settings: "{}"}, "files: {app/.claude/settings.json: {deny: [Bash(rm *)]}}", "", ".claude/settings.json, no app/.claude/settings.json"},
		{"exclude takes a glob", fixtures, "exclude: [testdata/**]", "", ".claude/settings.json, testdata2/.mcp.json, 1 excluded"},
		{"exclude takes a folder", fixtures, "exclude: [./testdata/]", "", ".claude/settings.json, testdata2/.mcp.json, 1 excluded"},
		{"exclude cannot hide the root's files", fixtures.With(testkit.Files{".mcp.json": "{}"}), `exclude: ["**"]`, "", ".claude/settings.json, .mcp.json, 2 excluded"},
		{"a policy still sees what is excluded", fixtures, "exclude: [testdata/**]", version, ".claude/settings.json, testdata2/.mcp.json, hidden testdata/a/.mcp.json, 1 excluded"},
		{"a policy wants settings in each project", testkit.Files{settings: "{}", "app/.claude/settings.local.json": "{}"}, "", version, ".claude/settings.json, no app/.claude/settings.json, app/.claude/settings.local.json"},
	} {
		t.Run(test.name, func(t *testing.T) {
			wantInventory(t, open(t, test.files.With(testkit.Files{yml: version + test.manifest}), test.policy), test.want)
		})
	}
}

func TestOnlyAPolicyAndItsPresetsBind(t *testing.T) {
	for _, test := range []struct {
		name, manifest, policy string
		binds                  map[string]bool
	}{
		{"a preset brings those that it extends", version + "extends: [strict@1]", "", map[string]bool{"strict@1": false, "recommended@1": false}},
		{"a path is read from the revision", version + "extends: [ci/team.yml]", "", map[string]bool{"ci/team.yml": false, "recommended@1": false}},
		{"a policy binds without a manifest", "", version + "extends: [recommended@1]", map[string]bool{"the policy": true, "recommended@1": true}},
	} {
		t.Run(test.name, func(t *testing.T) {
			got := map[string]bool{}
			for _, demands := range open(t, testkit.Files{"ci/team.yml": version + "extends: [recommended@1]"}.With(testkit.Files{yml: test.manifest}), test.policy).Demands {
				got[demands.Name] = demands.Binding
			}
			if diff := cmp.Diff(test.binds, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestBadTermsNameTheirPlace(t *testing.T) {
	for _, test := range []struct{ name, manifest, policy, want string }{
		{"an unknown key", version + "allow: []\nalow: []", "", ".permgate.yml:3"},
		{"a repeated key", version + "deny: []\ndeny: []", "", ".permgate.yml:3"},
		{"a later version", "# Reviewed.\nversion: 3", "", ".permgate.yml:2"},
		{"an accept without a reason", version + "allow:\n- {rule: Bash(ls), accept: [dead-rule]}", "", ".permgate.yml:3"},
		{"a check that cannot be lowered", version + "checks: {unreviewed-grant: off}", "", ".permgate.yml:2"},
		{"a lowered built-in tier 4", version + "tiers:\n- {command: acme, tier: 1, reason: reads}\n- {command: terraform destroy, tier: 1, reason: fine}", "", ".permgate.yml:4"},
		{"an extended file that is not there", version + "extends: [gone.yml]", "", ".permgate.yml:2"},
		{"an extended file that approves", version + "extends: [approves.yml]", "", "approves.yml:2"},
		{"a policy that approves", version, version + "allow: [Bash]", "org.yml:2"},
		{"a policy that extends a path", version, version + "extends: [team.yml]", "org.yml:2"},
	} {
		t.Run(test.name, func(t *testing.T) {
			files := testkit.Files{yml: test.manifest, "team.yml": version, "approves.yml": version + "allow: [Bash]"}
			options := repo.Options{Tree: repo.Tree{Files: files.FS()}, PolicyText: test.policy}
			if test.policy != "" {
				options.Policy = "org.yml"
			}
			_, err := repo.Open(t.Context(), options)
			if defect, found := errors.AsType[*document.Error](err); !found || fmt.Sprint(defect.Span.File, ":", defect.Span.Line) != test.want {
				t.Errorf("got %v, want an error at %s", err, test.want)
			}
		})
	}
}

func TestReadWithGivesBothRevisionsTheSameFiles(t *testing.T) {
	now := open(t, testkit.Files{".mcp.json": "{}", yml: version + "exclude: [old/**]"}, "")
	then := open(t, testkit.Files{"opencode.json": "{}", "old/.mcp.json": "{}"}, "")
	head, base := now.ReadWith(now.Terms, then.Checkout, then.Terms)
	wantInventory(t, head, "no .claude/settings.json, .mcp.json, no opencode.json")
	wantInventory(t, base, "no .claude/settings.json, no .mcp.json, opencode.json")
}

func TestWithFilesLeavesTheOriginal(t *testing.T) {
	original := open(t, testkit.Files{"a.sh": "echo a"}, "")
	digest := original.ScriptDigest("a.sh")
	changed := original.WithFiles(map[string]string{settings: "{}", "a.sh": "echo b"})
	wantInventory(t, changed, ".claude/settings.json")
	wantInventory(t, original, "no .claude/settings.json")
	if changed.ScriptDigest("a.sh") == digest || original.ScriptDigest("a.sh") != digest {
		t.Error("the two share their scripts' digests")
	}
}

func TestWithManifestLeavesTheOriginal(t *testing.T) {
	original := open(t, nil, "")
	empty, err := manifest.New(yml)
	if err != nil {
		t.Fatal(err)
	}
	if err := original.WithManifest(empty).NeedManifest(); err != nil {
		t.Errorf("the copy: %v", err)
	}
	if err := original.NeedManifest(); err == nil || !strings.Contains(err.Error(), "there is no manifest") {
		t.Errorf("the original: got %v, want an error for the missing manifest", err)
	}
}
