package conformance

import (
	"bytes"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/codex"
	"github.com/permgate/permgate/pkg/internal/agent/gemini"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

// recording is what a real client decided on some calls.
type recording struct {
	Topic, Cwd string
	Files      testkit.Files
	Headless   bool
	Calls      []struct{ Tool, Input, Verdict string }
}

// verdictOf asks explain. An invalid file stands for a client that does not start.
func (r recording) verdictOf(t *testing.T, d *agent.Descriptor, tool, input string) (verdict string, isInvalid bool) {
	t.Helper()
	files := testkit.Files{}
	for name, content := range r.Files {
		if !strings.HasPrefix(name, "../") { // a user's own files are not the repository's
			files[name] = content
		}
	}
	question := engine.Question{Agent: d.Name, Tool: strings.TrimPrefix(tool, "Bash"), Input: input}
	if r.Cwd != "" {
		question.File = path.Join(r.Cwd, d.MainFile)
	}
	explained, err := engine.Explain(t.Context(), engine.Target{Tree: engine.Tree{Files: files.FS()}}, question)
	if err != nil {
		t.Fatalf("%s: %v", r.Topic, err)
	}
	if r.Headless && explained.Verdict == agent.Ask {
		explained.Verdict = agent.Deny
	}
	return explained.Verdict.String(), len(explained.Defects) > 0
}

// TestRecordedVerdicts replays testdata/*.jsonl of Codex and Gemini CLI. go test -v prints the figures.
func TestRecordedVerdicts(t *testing.T) {
	for _, d := range []*agent.Descriptor{codex.Descriptor, gemini.Descriptor} {
		recordings, _ := filepath.Glob("../agent/" + d.Name + "/testdata/*.jsonl")
		if len(recordings) == 0 {
			t.Fatalf("%s has no recordings", d.Name)
		}
		for _, name := range recordings {
			t.Run(d.Name+"/"+filepath.Base(name), func(t *testing.T) { replay(t, d, name) })
		}
	}
}

func replay(t *testing.T, d *agent.Descriptor, name string) {
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	calls, agreed := map[string]int{}, map[string]int{}
	for line := range bytes.Lines(data) {
		var r recording
		if err := json.Unmarshal(line, &r); err != nil {
			t.Fatal(err)
		}
		kind := "designed"
		if r.Topic == "random" {
			kind = "random"
		}
		for _, call := range r.Calls {
			calls[kind]++
			switch got, isInvalid := r.verdictOf(t, d, call.Tool, call.Input); {
			case got == call.Verdict, call.Verdict == "error" && isInvalid:
				agreed[kind]++
			case call.Verdict == "allow" && !strings.HasPrefix(r.Topic, "trust:"): // permgate takes the folder to be trusted
				t.Errorf("%s: the client allows %s %q, and permgate says %s", r.Topic, call.Tool, call.Input, got)
			default:
				t.Logf("%s: %s %q is %s, and permgate says %s", r.Topic, call.Tool, call.Input, call.Verdict, got)
			}
		}
	}
	for kind, percent := range map[string]int{"designed": 97, "random": 99} {
		t.Logf("%d of %d %s calls agree", agreed[kind], calls[kind], kind)
		if 100*agreed[kind] < percent*calls[kind] {
			t.Errorf("fewer than %d%% of the %s calls agree", percent, kind)
		}
	}
}

// TestRecordedLayers replays what Claude Code decided with a user's, a local and a managed file beside the project's.
func TestRecordedLayers(t *testing.T) {
	data, err := os.ReadFile("testdata/layers.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		var r recording
		if err := json.Unmarshal(line, &r); err != nil {
			t.Fatal(err)
		}
		project, question := testkit.Files{}, engine.Question{Agent: "claude"}
		for name, content := range r.Files {
			if !strings.HasPrefix(name, "../") && !strings.Contains(name, "local") {
				project[name] = content
				continue
			}
			layer := filepath.Join(t.TempDir(), path.Base(name))
			if question.With = append(question.With, layer); os.WriteFile(layer, []byte(content), 0o600) != nil {
				t.Fatal("cannot write", layer)
			}
		}
		for _, call := range r.Calls {
			question.Tool, question.Input = call.Tool, call.Input
			got, err := engine.Explain(t.Context(), engine.Target{Tree: engine.Tree{Files: project.FS()}}, question)
			if err != nil || got.Verdict.String() != call.Verdict {
				t.Errorf("%s: %s %q is %s, and permgate says %s (%v)", r.Topic, call.Tool, call.Input, call.Verdict, got.Verdict, err)
			}
		}
	}
}
