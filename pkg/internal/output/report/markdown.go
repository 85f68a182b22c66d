package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/engine/check"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
	"github.com/permgate/permgate/pkg/internal/output/graph"
)

// markdownLimit leaves room below the 1 MiB past which GitHub drops a step summary whole.
const markdownLimit = 1_000_000

// page is Markdown of bounded size.
type page struct{ strings.Builder }

// table writes rows until the page reaches limit, and says how many are left out.
func (p *page) table(limit int, header []string, count int, row func(i int) []string) {
	line := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }
	p.WriteString(line(header) + strings.Repeat("|---", len(header)) + "|\n")
	for i := range count {
		text := line(row(i))
		if p.Len()+len(text) > limit {
			fmt.Fprintf(p, "\n%d more do not fit; `--format json` lists them all.\n", count-i)
			break
		}
		p.WriteString(text)
	}
	p.WriteString("\n")
}

func (p *page) folded(title string, body func()) {
	fmt.Fprintf(p, "<details><summary>%s</summary>\n\n", title)
	body()
	p.WriteString("</details>\n\n")
}

func prose(text string) string { return escape.Markdown(phrase.Clip(text, 1000)) }

func code(text string) string { return escape.MarkdownCode(phrase.Clip(text, 1000)) }

// Markdown writes a report as a step summary or a comment.
func Markdown(w io.Writer, r *engine.Result, options Options) {
	var p page
	fmt.Fprintf(&p, "## permgate %s\n\n", verdict(r))
	if r.Changes != nil {
		p.changes(r.Changes, markdownLimit/3)
	}
	fmt.Fprintf(&p, "%s.\n\n", tally(r, true))
	for _, remark := range r.Remarks {
		fmt.Fprintf(&p, "> %s\n\n", prose(remark))
	}

	section := func(wanted func(engine.Finding) bool) []engine.Cause { return worstFirst(r.Causes(wanted)) }
	if findings := section(r.Prominent); len(findings) > 0 {
		p.findings(findings, options)
	}
	p.approval(r.Approval, options)
	if findings := section(func(found engine.Finding) bool { return !r.Prominent(found) && found.Severity > finding.Notice }); len(findings) > 0 {
		p.folded(phrase.Plural(len(findings), "warning")+" that the base had too", func() { p.findings(findings, options) })
	}
	if findings := section(func(found engine.Finding) bool { return found.Severity == finding.Notice && !found.Inherited }); len(findings) > 0 {
		p.folded(phrase.Plural(len(findings), "notice"), func() { p.findings(findings, options) })
	}
	if r.Reach != nil {
		var diagram strings.Builder
		graph.Build(r.Reach).WriteMermaid(&diagram)
		if p.Len()+diagram.Len() < markdownLimit {
			p.folded("What the agents can reach", func() { fmt.Fprintf(&p, "```mermaid\n%s\n```\n\n", strings.TrimSpace(diagram.String())) })
		}
	}
	fmt.Fprint(w, p.String())
}

func (p *page) findings(findings []engine.Cause, options Options) {
	p.table(markdownLimit, []string{"Severity", "Where", "Finding", "What to do"}, len(findings), func(i int) []string {
		found := findings[i]
		what := []string{prose(found.Message)}
		if found.Example != "" {
			what = append(what, "Example: "+code(found.Example))
		}
		what = append(what, collect.Map(found.Notes, prose)...)
		for _, place := range otherPlaces(found, 50) {
			what = append(what, "Also: "+code(place))
		}
		todo := append([]string{remedy(found.Finding)}, collect.Map(found.Deny, code)...)
		for _, rule := range found.Ask {
			todo = append(todo, "ask: "+code(rule))
		}
		place := code(fmt.Sprintf("%s:%d", workspacePath(found.Finding, options), found.Line))
		return []string{found.Severity.String() + "<br>" + code(found.Check), place, strings.Join(what, "<br>"), strings.Join(todo, "<br>")}
	})
}

// remedy sets a finding's commands as code, so that they can be copied exactly.
func remedy(found engine.Finding) string {
	if len(found.Remedy) == 0 {
		return prose(found.Fix)
	}
	return strings.Join(collect.Map(found.Remedy, func(phrase check.Phrase) string {
		if phrase.Command == nil {
			return prose(phrase.Text)
		}
		return prose(phrase.Text) + code(phrase.Command.String())
	}), "")
}
