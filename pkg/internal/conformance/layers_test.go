package conformance

import (
	"go/build"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// layers are the folders of pkg/internal. Each may import only itself and those before it.
var layers = []string{"lib", "files", "code", "agent", "usage", "skill", "engine", "output", "service", "testkit", "conformance"}

// forEveryone are the packages below agent that belong to no one agent.
var forEveryone = []string{"agent/registry", "agent/prove", "agent/notation", "agent/pasted", "agent/origins", "agent/keys"}

// imports returns what each package below pkg imports of pkg/internal, without its tests.
func imports(t *testing.T) map[string][]string {
	t.Helper()
	all := map[string][]string{}
	err := filepath.WalkDir("../..", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if entry.Name() == "testdata" {
			return fs.SkipDir
		}
		name := strings.TrimPrefix(strings.TrimPrefix(filepath.ToSlash(dir), "../../"), "internal/")
		found, _ := build.ImportDir(dir, 0) // a folder without code imports nothing
		for _, imported := range found.Imports {
			if _, inner, isOurs := strings.Cut(imported, "permgate/pkg/internal/"); isOurs {
				all[name] = append(all[name], inner)
			}
		}
		return nil
	})
	if err != nil || !slices.Contains(all["cli"], "engine") {
		t.Fatalf("the packages were not found: %v", err)
	}
	return all
}

func layerOf(name string) int {
	top, _, _ := strings.Cut(name, "/")
	if top == "cli" || top == "gate" {
		return len(layers)
	}
	return slices.Index(layers, top)
}

func TestLayersImportOnlyDownward(t *testing.T) {
	for name, imported := range imports(t) {
		for _, other := range imported {
			if layerOf(other) < 0 || layerOf(other) > layerOf(name) {
				t.Errorf("%s imports %s, which is not in a layer below it", name, other)
			}
		}
	}
}

func TestOnlyAgentsImportAnAgent(t *testing.T) {
	for name, imported := range imports(t) {
		for _, other := range imported {
			isAgent := strings.HasPrefix(other, "agent/") && !slices.Contains(forEveryone, other)
			readsItsLogs := name == "usage" && strings.HasPrefix(other, "agent/claude/")
			if isAgent && !strings.HasPrefix(name, "agent/") && !readsItsLogs {
				t.Errorf("%s imports %s; use the contract in package agent", name, other)
			}
		}
	}
}

func TestTheActionsBuildLeavesOutTheService(t *testing.T) {
	for name, imported := range imports(t) {
		if name != "cli" && slices.Contains(imported, "service") {
			t.Errorf("%s imports the service", name)
		}
	}
	forAction := build.Default
	forAction.BuildTags = []string{"noservice"}
	cli, err := forAction.ImportDir("../../cli", 0)
	if err != nil || slices.ContainsFunc(cli.Imports, func(name string) bool { return strings.HasSuffix(name, "/service") }) {
		t.Errorf("with the tag noservice, cli imports %v, %v", cli.Imports, err)
	}
}
