package skill

import (
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/skill/sandbox"
)

var badRuns = map[string]string{
	`{"policy": {}, "actions": []}`:                   `no key "actions"`,
	`{"policy": {}, "actions_taken": {}}`:             "not a list",
	`{"policy": {}, "actions_taken": [{}]}`:           "resource_type is missing",
	`{"policy": []}`:                                  "a policy is a list",
	`{"policy": {"max_file_ops": -1}}`:                "0 or more",
	`{"policy": {"max_calls": 1}}`:                    `no key "max_calls"`,
	`{"skill_id": "a", "policy": {"skill_id": "b"}}`:  "for another skill",
	`{"policy": {"skills": [{"skill_id": "a"}, {}]}}`: "2 policies match",
}

func verifyRun(text string) (sandbox.Result, error) {
	var run Run
	if err := run.ReadRequest("run.json", []byte(text)); err != nil {
		return sandbox.Result{}, err
	}
	verifier, err := run.Verifier("", true)
	if err != nil {
		return sandbox.Result{}, err
	}
	return verifier.Result(run.Seconds), nil
}

func TestBadRuns(t *testing.T) {
	for text, want := range badRuns {
		if _, err := verifyRun(text); err == nil || !strings.HasPrefix(err.Error(), "run.json:1:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func FuzzReadRun(f *testing.F) {
	for text := range badRuns {
		f.Add(text)
	}
	f.Add(`{"policy": {"max_file_ops": 0}, "actions_taken": [{"resource_type": "memory", "access_level": "read"}], "duration_seconds": 1}`)
	f.Fuzz(func(t *testing.T, text string) {
		result, err := verifyRun(text)
		if err != nil {
			return
		}
		if (result.Compliance == 1) != (len(result.Violations) == 0) || result.Compliance < 0 {
			t.Fatalf("%+v", result)
		}
	})
}
