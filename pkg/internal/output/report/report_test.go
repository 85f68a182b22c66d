package report

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/engine/diff"
	"github.com/permgate/permgate/pkg/internal/engine/excerpt"
)

func sample(text string, count int) *engine.Result {
	r := &engine.Result{FailOn: finding.Error, Remarks: []string{text}}
	for i := range count {
		rated := i%4 + 1
		r.Findings = append(r.Findings, engine.Finding{Target: text, Source: &excerpt.Line{Before: text, Marked: text, After: text}, Finding: finding.Finding{
			Check: "c", Cause: strconv.Itoa(i), Severity: finding.Error, Span: finding.Span{File: text, Line: i + 1, Column: 2, EndLine: i + 1, EndColumn: 5},
			Subject: text, Message: text, Example: text, Notes: []string{text}, Deny: []string{text}, Fix: text + "permgate approve " + text, Tier: &rated,
		}})
		r.Changes = append(r.Changes, diff.Change{Direction: diff.Wider, File: text, Subject: text, Tool: text, Example: text, Before: agent.Ask, After: agent.Allow, Keys: []diff.KeyChange{{Key: text, Before: text, After: text}}})
	}
	other := r.Findings[0]
	other.Subject += "2"
	r.Findings = append(r.Findings, other)
	return r
}

func TestCaretsFollowEscapes(t *testing.T) {
	var out strings.Builder
	found := finding.Finding{Check: "c", Severity: finding.Warning, Span: finding.Span{File: "f", Line: 7, Column: 5}, Message: "m", Fix: "x"}
	TextFinding(&out, engine.Cause{Finding: engine.Finding{Finding: found, Source: &excerpt.Line{Before: "\té\x1b ", Marked: `"a"`, After: ","}}}, Options{})
	want := "f:7:5: warning: m [c]\n" + `    7 |  é\x1b "a",` + "\n      |        ^^^\n  fix: x\n"
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Error(diff)
	}
}

func TestAnnotationsComeWorstFirst(t *testing.T) {
	var out strings.Builder
	GitHub(&out, sample("a,b", 4), Options{Prefix: "app"})
	first, _, _ := strings.Cut(out.String(), "\n")
	want := "::error col=2,endColumn=4,endLine=4,file=app/a%2Cb,line=4,title=permgate%3A c::a,b%0Aexample: a,b%0Aa,b%0Adeny: a,b%0Afix: a,bpermgate approve a,b"
	if diff := cmp.Diff(want, first); diff != "" {
		t.Error(diff)
	}
}

func TestLimitsOfGitHub(t *testing.T) {
	r := sample(strings.Repeat("|é", 3000), 200)
	var summary strings.Builder
	Markdown(&summary, r, Options{})
	if summary.Len() >= 1<<20 || !strings.Contains(summary.String(), "more do not fit") || !strings.Contains(summary.String(), "| Severity |") {
		t.Errorf("a summary of %d bytes must be cut, say so, and keep room for findings", summary.Len())
	}
	if text := annotationText(engine.Cause{Finding: r.Findings[0]}); utf8.RuneCountInString(text) > 4096 || !strings.Contains(text, "\nfix: ") {
		t.Errorf("an annotation of %d characters must fit and keep its fix", utf8.RuneCountInString(text))
	}
}

// Whatever the text, each format keeps the shape that it has for a plain word.
func FuzzRenderers(f *testing.F) {
	f.Add("x\n::error::forged\r##[add-mask]y\x1b[2J")
	f.Add(" ::stop-commands::a\u2028| `x` \\| </table><script>[a](b)\xff")
	f.Add("#")
	f.Add("[##")
	cell := regexp.MustCompile(`\\.|[^|\n]`)
	f.Fuzz(func(t *testing.T, text string) {
		render := func(r *engine.Result) (outputs [6]string) {
			for i, write := range []func(*strings.Builder) error{
				func(w *strings.Builder) error { Text(w, r, Options{}); return nil },
				func(w *strings.Builder) error { ChangesText(w, r.Changes, Options{}); return nil },
				func(w *strings.Builder) error { GitHub(w, r, Options{}); return nil },
				func(w *strings.Builder) error { Markdown(w, r, Options{}); return nil },
				func(w *strings.Builder) error { return JSON(w, r) },
				func(w *strings.Builder) error { return SARIF(w, r, Options{}) },
			} {
				var out strings.Builder
				if err := write(&out); err != nil {
					t.Fatal(err)
				}
				outputs[i] = out.String()
			}
			return outputs
		}
		if text == "" {
			t.Skip()
		}
		plain := render(sample("word", 1))
		for i, out := range render(sample(text, 1)) {
			shape := func(output string) string {
				commands := 0
				for line := range strings.Lines(output) {
					if strings.HasPrefix(strings.TrimSpace(line), "::") {
						commands++
					}
				}
				return fmt.Sprint(strings.Count(output, "\n"), commands, json.Valid([]byte(output)))
			}
			if shape(out) != shape(plain[i]) || strings.Contains(out, "##[") || strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
				t.Errorf("format %d is not inert:\n%s", i, out)
			}
			if i == 3 && cell.ReplaceAllString(out, "") != cell.ReplaceAllString(plain[i], "") {
				t.Errorf("a table is broken:\n%s", out)
			}
		}
	})
}
