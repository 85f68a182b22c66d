package engine_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/testkit"
	"github.com/permgate/permgate/pkg/internal/usage"
)

// logRequest reads the commands from standard input, in a repository with those permissions.
func logRequest(permissions string, commands ...string) engine.LogRequest {
	var log strings.Builder
	for _, command := range commands {
		fmt.Fprintf(&log, `{"tool_name":"Bash","tool_input":{"command":%q}}`+"\n", command)
	}
	files := testkit.Files{".claude/settings.json": `{"permissions":` + permissions + `}`}
	return engine.LogRequest{Target: engine.Target{Tree: engine.Tree{Files: files.FS()}}, Logs: []string{"-"}, Stdin: strings.NewReader(log.String())}
}

func TestAnAnalysisIsMasked(t *testing.T) {
	request := logRequest(`{"allow":["Bash(acme --password=hunter2 *)"],"ask":["Bash(make deploy API_TOKEN=hunter2)"]}`,
		"acme --password=hunter2 up", "make deploy API_TOKEN=hunter2")
	report, err := engine.Analyze(t.Context(), request, usage.ReportOptions{ShowCovered: true})
	if err != nil {
		t.Fatal(err)
	}
	text, _ := json.Marshal(report)
	for _, want := range []string{
		`"logs":["standard input"]`, `"rule":"Bash(acme --password=REDACTED *)"`, `"note":"Bash(make deploy API_TOKEN=REDACTED) asks for it`, `"refused":[]`,
	} {
		if !strings.Contains(string(text), want) || strings.Contains(string(text), "hunter2") {
			t.Errorf("want %s and no secret in %s", want, text)
		}
	}
}

func TestASampleIsMaskedAndStaysJSON(t *testing.T) {
	sample, err := engine.Sample(t.Context(), logRequest(`{}`, `PGPASSWORD="hunter2" psql -c "DROP TABLE a"`))
	if err != nil || !json.Valid([]byte(sample.Log)) || strings.Contains(sample.Log, "hunter2") || !strings.Contains(sample.Log, "DROP") {
		t.Errorf("%+v, %v", sample, err)
	}
}

func TestAMissingLogIsItsOwnErrorAndMasked(t *testing.T) {
	request := logRequest(`{}`)
	request.Logs = []string{filepath.Join(t.TempDir(), "a?token=hunter2")}
	_, err := engine.Sample(t.Context(), request)
	if !errors.As(err, new(engine.NoLogError)) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func TestFilesInMemoryHaveNoCallsOfTheirOwn(t *testing.T) {
	request := logRequest(`{}`, "ls")
	request.ThisRepo = true
	if _, err := engine.Sample(t.Context(), request); err == nil || !strings.Contains(err.Error(), "on the disk") {
		t.Errorf("got %v", err)
	}
}

// cancellingLog gives a line a read, and cancels at the hundredth.
type cancellingLog struct {
	cancel func()
	lines  int
}

func (l *cancellingLog) Read(buffer []byte) (int, error) {
	l.lines++
	switch l.lines {
	case 100:
		l.cancel()
	case 100_000:
		return 0, errors.New("read on")
	}
	return copy(buffer, `{"tool_name":"Bash","tool_input":{"command":"ls"}}`+"\n"), nil
}

func TestCancellingStopsTheReading(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	log, request := &cancellingLog{cancel: cancel}, logRequest(`{}`)
	request.Stdin = log
	report, err := engine.Analyze(ctx, request, usage.ReportOptions{})
	if !errors.Is(err, context.Canceled) || report.Entries != 0 || log.lines != 100 {
		t.Errorf("read %d lines, counted %d, and got %v", log.lines, report.Entries, err)
	}
}
