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
