package usage

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

func payload(input string) string {
	return `{"session_id":"s1","cwd":"/src/app","permission_mode":"default","tool_name":"Bash","tool_input":` + input + `}`
}

func recorded(t *testing.T, payload string) string {
	path := filepath.Join(t.TempDir(), "new", "log.jsonl")
	if err := Record(path, strings.NewReader(payload), time.Date(2026, 5, 10, 11, 15, 2, 5, time.FixedZone("", 7200))); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(path)
	if err != nil || !json.Valid(data) {
		t.Fatalf("wrote %q: %v", data, err)
	}
	return string(data)
}

func TestRecordFormat(t *testing.T) {
	got := recorded(t, payload("{\n \"background\": false,\n \"command\": \"PGPASSWORD=hunter2 psql\"}"))
	want := `{"ts":"2026-05-10T09:15:02Z","session_id":"s1","tool":"Bash",` +
		`"input_summary":"{\"command\":\"PGPASSWORD=REDACTED psql\",\"background\":false}","cwd":"/src/app","permission_mode":"default"}` + "\n"
	if got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestLogLinesHoldNoHiddenCharacter(t *testing.T) {
	const text = "a\u009b\u202e\U000E0041\x7f"
	line := hookLine{tool: text, summary: text, cwd: text}.String()
	var read struct{ Tool string }
	if err := json.Unmarshal([]byte(line), &read); err != nil || read.Tool != text || strings.ContainsAny(line, text[1:]) {
		t.Errorf("%q: %v", line, err)
	}
}

func TestRecordMasksBeforeItCuts(t *testing.T) {
	token := "ghp_" + strings.Repeat("Q7z", 12)
	for padding := longestSummary - 60; padding < longestSummary; padding += 3 {
		got := recorded(t, payload(`{"command":"echo `+strings.Repeat("é", padding/2)+" "+token+` end"}`))
		var line struct {
			Summary string `json:"input_summary"`
		}
		if err := json.Unmarshal([]byte(got), &line); err != nil || len(line.Summary) > longestSummary || strings.ContainsAny(got, "Q\uFFFD") {
			t.Fatalf("with %d bytes before the token: %s", padding, got)
		}
	}
}

func TestRecordKeepsTheCommandOfAnInputItCannotParse(t *testing.T) {
	got := recorded(t, payload(`{"command":"TOKEN=hunter2 make","x":`+strings.Repeat("[", 99)+strings.Repeat("]", 99)+`}`))
	if !strings.Contains(got, `"{\"command\":\"TOKEN=REDACTED make\"}"`) {
		t.Error(got)
	}
}

func TestConcurrentRecordsStayWholeAndPrivate(t *testing.T) {
	const writers = 64
	path := filepath.Join(t.TempDir(), "log.jsonl")
	if err := os.WriteFile(path, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	var group sync.WaitGroup
	for i := range writers {
		group.Go(func() {
			if err := Record(path, strings.NewReader(payload(fmt.Sprintf(`{"command":"echo %01900d"}`, i))), time.Now()); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	var r Reader
	seen := map[string]bool{}
	if err := r.ReadPath(path, func(c *Call) { seen[c.Input] = true }); err != nil || len(seen) != writers || r.Skipped > 0 {
		t.Errorf("read %d calls, skipped %d: %v", len(seen), r.Skipped, err)
	}
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("%v, %v", info.Mode(), err)
	}
}
