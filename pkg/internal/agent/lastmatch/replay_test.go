package lastmatch_test

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/internal/agent"
)

// TestRecordings replays what the real clients decided, and lists every disagreement.
func TestRecordings(t *testing.T) {
	for _, client := range []struct {
		name, main    string
		calls         int
		disagreements []string
	}{
		{"opencode", oc, 259, nil},
		// pi hides a tool whose catch-all denies. The rules after it still grant, so they are taken at their word.
		{"pi", piMain, 264, []string{
			`order: bash * deny first (hidden: bash): bash "git status" is allow, recorded deny`,
			`order: bash * deny first (hidden: bash): bash "make test" is ask, recorded deny`,
			`order: top-level * first (hidden: bash, edit): bash "git status" is allow, recorded deny`,
			`order: top-level * first (hidden: bash, edit): bash "make" is ask, recorded deny`,
		}},
	} {
		t.Run(client.name, func(t *testing.T) {
			recording, err := os.Open("testdata/" + client.name + ".jsonl")
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = recording.Close() }()
			var disagreements []string
			calls := 0
			for decoder := json.NewDecoder(recording); decoder.More(); {
				var recorded struct {
					Topic string
					Files files
					Calls []struct {
						Tool, Input string
						Verdict     agent.Verdict
					}
				}
				if err := decoder.Decode(&recorded); err != nil {
					t.Fatal(err)
				}
				file := read(recorded.Files, client.main)[client.main]
				for _, call := range recorded.Calls {
					calls++
					if got := verdict(file, call.Tool, call.Input); got != call.Verdict {
						disagreements = append(disagreements, fmt.Sprintf("%s: %s %q is %s, recorded %s", recorded.Topic, call.Tool, call.Input, got, call.Verdict))
					}
				}
				if changes := gate(t, recorded.Files, recorded.Files); len(changes) > 0 {
					t.Errorf("%s: differs from its own rules: %v", recorded.Topic, changes)
				}
			}
			if d := cmp.Diff(client.disagreements, disagreements); d != "" || calls != client.calls {
				t.Errorf("replayed %d of %d calls; disagreements (-listed +found):\n%s", calls, client.calls, d)
			}
		})
	}
}
