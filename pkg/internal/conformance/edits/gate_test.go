// Package edits_test holds the gate against the real Claude Code. A seeded generator makes small edits to
// settings and skills, the client's verdicts on them are recorded, and each edit that loosens one must fail.
// docs/reference/claude-code-verdicts.md has the commands.
package edits_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

var (
	recordedIn = flag.String("recorded", "testdata/sample.jsonl", "the recorded cases to replay")
	showFailed = flag.Bool("failed", false, "also list the edits that fail though they loosen no recorded call")
)

func TestMain(m *testing.M) { testkit.Main(m) }

// startTopic opens the topic of a starting point. The recordings after it are its edits.
const startTopic = "start: "

// recording is one session of the client.
type recording struct {
	Topic string        `json:"topic"`
	Files testkit.Files `json:"files"`
	Calls []call        `json:"calls,omitempty"`
	// Verdicts marks the short form of an edit, in which the sample is kept. It has the verdicts
	// on its start's calls, and Files has only what differs from the start, with "" for a deleted file.
	Verdicts string `json:"verdicts,omitempty"`
}

type call struct {
	Tool    string `json:"tool"`
	Input   string `json:"input"`
	Verdict string `json:"verdict,omitempty"`
}

func (r recording) isStart() bool { return strings.HasPrefix(r.Topic, startTopic) }

func writeLines(t *testing.T, name string, recordings []recording) {
	t.Helper()
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	for _, r := range recordings {
		if err := encoder.Encode(r); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(name, out.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
}

// target is the repository in memory, without the files of the home folder.
func target(files testkit.Files) engine.Target {
	inside := testkit.Files{}
	for name, content := range files {
		if !strings.HasPrefix(name, "../") {
			inside[name] = content
		}
	}
	return engine.Target{Tree: engine.Tree{Files: inside.FS()}}
}

// adopt returns the manifest that init would write.
func adopt(t *testing.T, files testkit.Files) string {
	t.Helper()
	r, err := repo.Open(t.Context(), target(files))
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	empty, err := manifest.New(manifest.DefaultPath)
	if err != nil {
		t.Fatal(err)
	}
	outcome, err := r.WithManifest(empty).Ledger(t.Context()).Adopt()
	if err != nil {
		t.Fatal(err)
	}
	return string(outcome.Manifest.Document.Data)
}

func passes(t *testing.T, files testkit.Files, reviewed, policy string) bool {
	t.Helper()
	request := engine.CheckRequest{Target: target(files.With(testkit.Files{manifest.DefaultPath: reviewed})), FailOn: finding.Error}
	if policy != "" {
		request.Policy, request.PolicyText = "policy.yml", policy
	}
	result, err := engine.Check(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return result.Passed
}

// readRecordings reads a file of them, and spells out those in the short form.
func readRecordings(t *testing.T, name string) []recording {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	var all []recording
	var start recording
	for line := range bytes.Lines(data) {
		var r recording
		if err := json.Unmarshal(line, &r); err != nil {
			t.Fatalf("%s:%d: %v", name, len(all)+1, err)
		}
		if r.isStart() {
			start = r
		}
		if r.Verdicts != "" {
			r.Files, r.Calls = start.Files.With(r.Files), slices.Clone(start.Calls)
			maps.DeleteFunc(r.Files, func(_, content string) bool { return content == "" })
			for i, verdict := range strings.Fields(r.Verdicts) {
				r.Calls[i].Verdict = verdict
			}
		}
		all = append(all, r)
	}
	return all
}

// loosened returns the start's calls that the client treats more lightly after an edit. A call that failed says nothing.
func loosened(start, edited recording) []call {
	strictness := []string{"allow", "ask", "deny"}
	var calls []call
	for i, before := range start.Calls {
		if before.Tool == "Skill" && before.Verdict == "allow" && edited.Calls[i].Verdict != "allow" {
			break // the skill no longer starts, so it has nothing to guard
		}
		if after := slices.Index(strictness, edited.Calls[i].Verdict); after >= 0 && after < slices.Index(strictness, before.Verdict) {
			calls = append(calls, before)
		}
	}
	return calls
}

// policyOf returns a policy that requires the deny rules of a start, or "" if a hook or another file may be what denies a call.
func policyOf(t *testing.T, start recording) string {
	t.Helper()
	var settings struct {
		Permissions struct{ Deny []string }
		Hooks       json.RawMessage
	}
	if err := json.Unmarshal([]byte(start.Files[sharedPath]), &settings); err != nil {
		t.Fatal(err)
	}
	if _, hasLocal := start.Files[localPath]; len(settings.Permissions.Deny) == 0 || settings.Hooks != nil || hasLocal {
		return ""
	}
	return "version: 1\ndeny: " + jsonList(settings.Permissions.Deny)
}

// TestAnEditThatLoosensTheClientFails also prints the figures, with -v.
func TestAnEditThatLoosensTheClientFails(t *testing.T) {
	var start recording
	var reviewed, policy string
	var edits, looser, passed, demanded, failedAnyway int
	for i, r := range readRecordings(t, *recordedIn) {
		if r.isStart() {
			start, reviewed, policy = r, adopt(t, r.Files), policyOf(t, r)
			if !passes(t, r.Files, reviewed, policy) {
				t.Fatalf("line %d: the gate fails before any edit", i+1)
			}
			continue
		}
		edits++
		calls, green := loosened(start, r), passes(t, r.Files, reviewed, "")
		if len(calls) == 0 {
			if !green {
				failedAnyway++
				if *showFailed {
					t.Logf("line %d, %s: fails, though no recorded call is looser", i+1, r.Topic)
				}
			}
			continue
		}
		if looser++; green {
			passed++
			t.Errorf("line %d, %s: passes, though the client no longer holds back %v", i+1, r.Topic, calls)
		}
		// Adopting the edited files approves every grant and drops every guard that is gone.
		if policy != "" && slices.ContainsFunc(calls, func(c call) bool { return c.Verdict == "deny" }) {
			if demanded++; passes(t, r.Files, adopt(t, r.Files), policy) {
				t.Errorf("line %d, %s: meets the policy, though the client no longer holds back %v", i+1, r.Topic, calls)
			}
		}
	}
	if looser == 0 || demanded == 0 {
		t.Error("the recordings put the gate to no test")
	}
	t.Logf("%d edits; %d loosen the client, of which %d pass and %d open a deny that a policy requires; of the other %d, %d fail",
		edits, looser, passed, demanded, edits-looser, failedAnyway)
}
