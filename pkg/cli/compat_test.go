package cli

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/permgate/permgate/pkg/internal/service"
	"github.com/permgate/permgate/policies"
)

// TestFrozenVersions opens what users stored with each release, and holds each command's and route's JSON to what it was then.
func TestFrozenVersions(t *testing.T) {
	for _, version := range frozenVersions {
		folder, _ := filepath.Abs(filepath.Join("testdata", version))
		params := scriptParams(folder)
		setup := params.Setup
		params.Setup = func(env *testscript.Env) error {
			env.Setenv("FROZEN", folder)
			return setup(env)
		}
		params.Cmds["keeps"], params.Cmds["request"] = scriptKeeps, scriptRequest
		t.Run(version, func(t *testing.T) { testscript.Run(t, params) })
	}
}

var frozenVersions = []string{"v1", "v2"}

// keeps FILE requires the last output to have all that a frozen one had.
func scriptKeeps(ts *testscript.TestScript, _ bool, args []string) {
	var want, got any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(filepath.Join(ts.Getenv("FROZEN"), args[0]))), &want))
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &got))
	if lost := lostFrom(want, got, ""); lost != "" {
		ts.Fatalf("%s: %s", args[0], lost)
	}
}

// request ROUTE [FILE] prints the service's answer to a GET, or to a POST of the file.
func scriptRequest(ts *testscript.TestScript, _ bool, args []string) {
	request := httptest.NewRequest(http.MethodGet, "http://localhost"+args[0], nil)
	if len(args) > 1 {
		request = httptest.NewRequest(http.MethodPost, request.URL.String(), strings.NewReader(ts.ReadFile(args[1])))
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	response := httptest.NewRecorder()
	service.Handler("", service.Callers{}).ServeHTTP(response, request)
	fmt.Fprint(ts.Stdout(), response.Body)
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

func TestFrozenFilesUseEveryKey(t *testing.T) {
	schema, err := policies.Files.ReadFile("manifest.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	var stored []byte
	for _, version := range frozenVersions {
		archive, err := txtar.ParseFile(filepath.Join("testdata", version, "repository.txtar"))
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			if strings.HasSuffix(file.Name, ".permgate.yml") || file.Name == "policy.yml" {
				stored = append(stored, file.Data...)
			}
		}
	}
	var visit func(value any)
	visit = func(value any) {
		object, _ := value.(map[string]any)
		keys, _ := object["properties"].(map[string]any)
		for key := range keys {
			if !regexp.MustCompile(`(^|[\s{])` + key + `:`).Match(stored) {
				t.Errorf("no frozen manifest or policy uses %q", key)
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
