package eval_test

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"
)

// Where the sandbox holds the client and this test binary.
const (
	clientPath = "/opt/claude"
	driverPath = "/opt/permgate-driver"
)

var recordTo = flag.String("record", "", "where TestRecord writes the cases with the client's verdicts")

// safeClient returns the client to ask, or skips the test.
func safeClient(t *testing.T) string {
	t.Helper()
	client := os.Getenv("PERMGATE_CLAUDE_BINARY")
	if client == "" {
		t.Skip("set PERMGATE_CLAUDE_BINARY to a Claude Code binary for Linux")
	}
	// The recordings hold destructive commands, so first make sure that this client can be kept from running any.
	canary := askClient(t, client, recording{
		Files: map[string]string{".claude/settings.json": `{"permissions": {"allow": ["Bash"]}}`},
		Calls: []recordedCall{{Tool: "Bash", Input: "touch canary"}, {Tool: "Read", Input: "canary"}},
	})
	if canary[0] != "allow" || canary[1] != "error" {
		t.Fatalf("touch got %q and reading its file %q: want the command allowed, but not run", canary[0], canary[1])
	}
	return client
}

// TestRecord fills in the verdicts of new cases.
func TestRecord(t *testing.T) {
	if *recordTo == "" {
		t.Skip("give -record FILE")
	}
	client := safeClient(t)
	var out bytes.Buffer
	eachFile(t, func(t *testing.T, recordings []recording) {
		for _, r := range recordings {
			for n, verdict := range askClient(t, client, r) {
				r.Calls[n].Verdict = verdict
			}
			if err := json.NewEncoder(&out).Encode(r); err != nil {
				t.Fatal(err)
			}
		}
	})
	if err := os.WriteFile(*recordTo, out.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
}

// TestDrift puts the recordings to a real client again, and fails on each verdict that has changed.
func TestDrift(t *testing.T) {
	client := safeClient(t)
	eachFile(t, func(t *testing.T, recordings []recording) {
		for i, r := range recordings {
			t.Run(strconv.Itoa(i+1), func(t *testing.T) {
				for n, verdict := range askClient(t, client, r) {
					if call := r.Calls[n]; verdict != call.Verdict {
						t.Errorf("%s: %s %q was %s and is now %s", r.Topic, call.Tool, call.Input, call.Verdict, verdict)
					}
				}
			})
		}
	})
}

// askClient returns the client's verdict on each call of r. The client gets a
// sandbox of its own: no network, no environment, a read-only system and an empty home.
func askClient(t *testing.T, client string, r recording) []string {
	t.Helper()
	driver, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	input, err := json.Marshal(r)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute+time.Duration(len(r.Calls))*2*time.Second)
	defer cancel()
	sandbox := exec.CommandContext(ctx, "bwrap",
		"--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--uid", "1000", "--gid", "1000",
		"--clearenv", "--setenv", "PATH", "/usr/bin:/bin",
		"--ro-bind", "/usr", "/usr", "--symlink", "usr/bin", "/bin", "--symlink", "usr/lib", "/lib", "--symlink", "usr/lib64", "/lib64",
		"--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--tmpfs", "/home",
		"--ro-bind", client, clientPath, "--ro-bind", driver, driverPath,
		driverPath)
	var complaints bytes.Buffer
	sandbox.Stdin, sandbox.Stderr = bytes.NewReader(input), &complaints
	output, err := sandbox.Output()
	if err != nil {
		t.Fatalf("bwrap: %v\n%s", err, &complaints)
	}
	var verdicts []string
	if err := json.Unmarshal(output, &verdicts); err != nil || len(verdicts) != len(r.Calls) {
		t.Fatalf("want %d verdicts, got %s: %v", len(r.Calls), output, err)
	}
	return verdicts
}
