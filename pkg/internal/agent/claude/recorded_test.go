package claude

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/agent"
)

func recordings[T any](t *testing.T, name string) []T {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	var all []T
	for line := range bytes.Lines(data) {
		var one T
		if err := json.Unmarshal(line, &one); err != nil {
			t.Fatal(err)
		}
		all = append(all, one)
	}
	return all
}

// Each line is a settings file, and whether the real client still obeyed an allow rule added to it.
func TestRecordedSettingsAreDroppedAlike(t *testing.T) {
	for _, c := range recordings[struct {
		Settings json.RawMessage
		Loaded   bool
	}](t, "settings.jsonl") {
		file := readSettings(string(c.Settings))
		saysSo := slices.ContainsFunc(file.Problems, func(p agent.Problem) bool {
			return p.Kind == agent.Invalid && strings.HasSuffix(p.Message, dropsFile)
		})
		if file.Broken == c.Loaded || saysSo == c.Loaded {
			t.Errorf("%s: the client loaded it: %v; problems: %v", c.Settings, c.Loaded, problems(file))
		}
	}
}

// Each line is a skill, and whether the real client then allowed "frob a", or tried to run it as an inline command.
func TestRecordedSkillsHideNothing(t *testing.T) {
	for _, c := range recordings[struct {
		Topic, Path, Content string
		Allows, Runs         *bool
	}](t, "skills.jsonl") {
		file := readTree(tree{c.Path: c.Content})[c.Path]
		switch {
		case c.Runs != nil:
			runs := slices.ContainsFunc(file.Items, func(item agent.Item) bool {
				return item.Key == "inline-command" && strings.Contains(item.Value, "frob a")
			})
			if runs != *c.Runs {
				t.Errorf("%s: the client runs it: %v; got %q", c.Topic, *c.Runs, summary(file))
			}
		case *c.Allows:
			// Where the client reads nothing, a grant may still be reported.
			unread := slices.ContainsFunc(file.Items, func(item agent.Item) bool { return item.Kind == agent.Content })
			if !unread && file.Policy.Decide(agent.Call{Input: "frob a"}).Verdict != agent.Allow {
				t.Errorf("%s: the client allows it; got %q", c.Topic, summary(file))
			}
		}
	}
}
