package eval_test

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/testkit"
)

var recordingsGlob = flag.String("recordings", "testdata/*.jsonl", "the recordings to replay")

func TestMain(m *testing.M) {
	if os.Args[0] == driverPath {
		os.Exit(drive())
	}
	testkit.Main(m)
}

// recording is one session of the client: a project, and the calls made in it.
type recording struct {
	Topic string            `json:"topic"`
	Files map[string]string `json:"files"`
	Calls []recordedCall    `json:"calls"`
}

type recordedCall struct {
	Tool    string `json:"tool"`
	Input   string `json:"input"`
	Verdict string `json:"verdict"`
}

// eachFile runs a subtest, named after the file, for each file of recordings.
func eachFile(t *testing.T, test func(t *testing.T, recordings []recording)) {
	names, err := filepath.Glob(*recordingsGlob)
	if err != nil || len(names) == 0 {
		t.Fatalf("no recordings match %s: %v", *recordingsGlob, err)
	}
	for _, name := range names {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".jsonl"), func(t *testing.T) {
			data, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			var recordings []recording
			for line := range strings.Lines(string(data)) {
				var r recording
				if err := json.Unmarshal([]byte(line), &r); err != nil {
					t.Fatalf("%s:%d: %v", name, len(recordings)+1, err)
				}
				recordings = append(recordings, r)
			}
			test(t, recordings)
		})
	}
}
