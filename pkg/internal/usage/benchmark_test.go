package usage

import (
	"cmp"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

var keptLog = flag.String("log", "", "write the benchmark's log here, and keep it")

// BenchmarkMillionLines compares analyze with the jq one-liner that only extracts the commands.
func BenchmarkMillionLines(b *testing.B) {
	path := cmp.Or(*keptLog, filepath.Join(b.TempDir(), "log.jsonl"))
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	if err := cmp.Or(writeLog(file, 1_000_000), file.Close()); err != nil {
		b.Fatal(err)
	}
	b.Run("analyze", func(b *testing.B) {
		for b.Loop() {
			var reader Reader
			analysis := NewAnalysis(workspace(typicalRules...))
			if err := reader.ReadPath(path, analysis.Add); err != nil {
				b.Fatal(err)
			}
			if report := analysis.Report(&reader, ReportOptions{MinCount: 2}); report.Entries != 1_000_000 {
				b.Fatalf("counted %d entries", report.Entries)
			}
		}
	})
	b.Run("jq", func(b *testing.B) {
		if _, err := exec.LookPath("jq"); err != nil {
			b.Skip("jq is not installed")
		}
		for b.Loop() {
			if err := exec.Command("jq", "-r", ".input_summary|fromjson|.command", path).Run(); err != nil {
				b.Fatal(err)
			}
		}
	})
}
