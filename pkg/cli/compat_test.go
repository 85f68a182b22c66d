package cli

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/permgate/permgate/policies"
)

// TestVersion1 opens what users stored with version 1, and holds each command's JSON to what it printed then.
func TestVersion1(t *testing.T) {
	params := scriptParams("testdata/v1")
	params.Cmds["keeps"] = func(ts *testscript.TestScript, _ bool, args []string) {
		frozen, err := os.ReadFile(filepath.Join("testdata", "v1", args[0]))
		ts.Check(err)
		var want, got any
		ts.Check(json.Unmarshal(frozen, &want))
		ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &got))
		if lost := lostFrom(want, got, ""); lost != "" {
			ts.Fatalf("%s: %s", args[0], lost)
		}
	}
	testscript.Run(t, params)
}

// promised names the fields whose values programs branch on. Others keep only their type.
var promised = []string{"version", "passed", "check", "severity", "file", "line", "kind", "agent", "reviewed", "verdict", "direction", "before", "after", "widened", "status"}

// lostFrom names something that frozen has and current lacks, or returns "". current may have more.
func lostFrom(frozen, current any, key string) string {
	if reflect.TypeOf(frozen) != reflect.TypeOf(current) {
		return fmt.Sprintf("%q was %v and is %v", key, frozen, current)
	}
	switch frozen := frozen.(type) {
	case map[string]any:
		for name, value := range frozen {
			now, found := current.(map[string]any)[name]
			if !found {
				return fmt.Sprintf("%q is gone", name)
			}
			if lost := lostFrom(value, now, name); lost != "" {
				return lost
			}
		}
	case []any:
		for _, element := range frozen {
			if !slices.ContainsFunc(current.([]any), func(now any) bool { return lostFrom(element, now, key) == "" }) {
				return fmt.Sprintf("%q has nothing like %v", key, element)
			}
		}
	default:
		if frozen != current && slices.Contains(promised, key) {
			return fmt.Sprintf("%q was %v and is %v", key, frozen, current)
		}
	}
	return ""
}

// laterKeys are the schema's keys that version 1 did not have.
var laterKeys = []string{"unfollowed", "options", "inherited", "expect", "only", "approvals", "from", "indirect", "path", "call", "verdict", "file", "marketplaces", "hosts", "tier4", "longest",
	"exceptions", "repository", "subject", "check", "unmet-expectation", "not-permitted", "unjustified-approval",
	"outdated-manifest", "unread-file", "exposed-agent", "unjudged-demand"}

func TestVersion1ManifestUsesEveryKey(t *testing.T) {
	schema, err := policies.Files.ReadFile("manifest.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	archive, err := txtar.ParseFile("testdata/v1/repository.txtar")
	if err != nil {
		t.Fatal(err)
	}
	stored := archive.Files[slices.IndexFunc(archive.Files, func(file txtar.File) bool { return file.Name == "repo/.permgate.yml" })].Data
	var visit func(value any)
	visit = func(value any) {
		object, _ := value.(map[string]any)
		keys, _ := object["properties"].(map[string]any)
		for key := range keys {
			if !slices.Contains(laterKeys, key) && !regexp.MustCompile(`(^|[\s{])`+key+`:`).Match(stored) {
				t.Errorf("the frozen manifest does not use %q", key)
			}
		}
		for _, child := range object {
			visit(child)
		}
	}
	var root any
	if err := json.Unmarshal(schema, &root); err != nil {
		t.Fatal(err)
	}
	visit(root)
}

func TestReleasedPresetsNeverChange(t *testing.T) {
	for name, want := range map[string]string{
		"recommended@1": "531cd3954b6bfeaaa58394077daa22159035720de9c5743c925c93cb00082d7c",
		"strict@1":      "b24e828564c0dc74935bff73e0f33d17051cd5167c75785033498eb8a7405454",
	} {
		data, err := policies.Files.ReadFile("presets/" + name + ".yml")
		if got := fmt.Sprintf("%x", sha256.Sum256(data)); got != want || err != nil {
			t.Errorf("%s has changed (%s, %v); add a new version instead", name, got, err)
		}
	}
}
