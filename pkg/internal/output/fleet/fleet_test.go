package fleet

import (
	"encoding/csv"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/engine"
)

func FuzzTextStaysText(f *testing.F) {
	f.Add("=cmd|'a'!A1")
	f.Add(" @a,\"\r\n</td><script>\x1b[2J##[x]")
	f.Fuzz(func(t *testing.T, text string) {
		render := func(text string, open func(*strings.Builder) Writer) string {
			var out strings.Builder
			found := engine.MemberFinding{Finding: finding.Finding{Subject: text, Message: text, Severity: finding.Error}, Policy: true}
			w := open(&out)
			if err := w.Add(engine.Member{Name: text, Error: text, Findings: []engine.MemberFinding{found}}); err != nil || w.Finish(nil) != nil {
				t.Fatal(err)
			}
			return out.String()
		}
		if out := render(text, func(w *strings.Builder) Writer { return JSON(w) }); !json.Valid([]byte(out)) {
			t.Errorf("this is not JSON: %s", out)
		}
		rows, err := csv.NewReader(strings.NewReader(render(text, func(w *strings.Builder) Writer { return CSV(w) }))).ReadAll()
		if err != nil || len(rows) != 3 || strings.IndexAny(strings.TrimSpace(rows[1][0]), "=+-@") == 0 {
			t.Errorf("the CSV reads as %q, %v", rows, err)
		}
		for mark, open := range map[string]func(*strings.Builder) Writer{
			"<":  func(w *strings.Builder) Writer { return HTML(w, time.Time{}) },
			"\n": func(w *strings.Builder) Writer { return Text(w, time.Time{}) },
		} {
			if out := render(text, open); strings.Count(out, mark) != strings.Count(render("a", open), mark) || strings.Contains(out, "##[") {
				t.Errorf("the text has changed the page: %s", out)
			}
		}
	})
}
