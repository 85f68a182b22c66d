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

func decodeRun(text string) (Request, sandbox.Rules, error) {
	root, err := Parse("run.json", []byte(text))
	if err != nil {
		return Request{}, sandbox.Rules{}, err
	}
	run, err := DecodeRequest(root)
	if err != nil || run.Policy == nil {
		return run, sandbox.Rules{}, err
	}
	policy, err := DecodePolicy(run.Policy, run.SkillID)
	return run, policy, err
}

func TestBadRuns(t *testing.T) {
	for text, want := range badRuns {
		if _, _, err := decodeRun(text); err == nil || !strings.HasPrefix(err.Error(), "run.json:1:") || !strings.Contains(err.Error(), want) {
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
		run, policy, err := decodeRun(text)
		if err != nil {
			return
		}
		verifier := sandbox.NewVerifier(policy)
		for _, action := range run.Actions {
			verifier.Add(action)
		}
		if result := verifier.Result(run.Seconds); (result.Compliance == 1) != (len(result.Violations) == 0) || result.Compliance < 0 {
			t.Fatalf("%+v", result)
		}
	})
}
