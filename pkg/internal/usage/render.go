package usage

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/permgate/permgate/pkg/internal/lib/escape"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
)

// WriteText writes the report for a terminal.
func (r Report) WriteText(w io.Writer) {
	const widestPattern, widestExample = 44, 72
	for _, field := range r.header() {
		fmt.Fprintf(w, "%-10s%s\n", field[0]+":", escape.Terminal(field[1]))
	}
	for _, s := range r.sections() {
		fmt.Fprintf(w, "\n%s\n", s.title)
		countWidth, patternWidth := 0, 0
		for _, p := range s.patterns {
			countWidth = max(countWidth, len(strconv.Itoa(p.Count)))
			if width := utf8.RuneCountInString(p.Pattern); width <= widestPattern {
				patternWidth = max(patternWidth, width)
			}
		}
		for _, p := range s.patterns {
			fmt.Fprintf(w, "  %*d  %-*s  %s\n", countWidth, p.Count, patternWidth, escape.Terminal(p.Pattern), escape.Terminal(phrase.Clip(p.Example, widestExample)))
			remarks := p.remarks(escape.Terminal, escape.Terminal)
			if s.cell != nil {
				remarks = append([]string{strings.ToLower(s.extra) + ": " + strings.TrimPrefix(escape.Terminal(s.cell(p)), "tier ")}, remarks...)
			}
			for _, remark := range remarks {
				fmt.Fprintf(w, "  %*s    %s\n", countWidth, "", remark)
			}
		}
	}
	fmt.Fprintln(w, "\nSummary")
	for _, line := range r.summary() {
		fmt.Fprintln(w, " ", escape.Terminal(line))
	}
	for _, s := range r.snippets() {
		fmt.Fprintf(w, "\nAdd to %s:\n", s.where)
		for _, line := range s.lines {
			fmt.Fprintln(w, escape.Terminal(line))
		}
	}
}

// WriteMarkdown writes the report as Markdown.
func (r Report) WriteMarkdown(w io.Writer) {
	const widestExample = 120
	fmt.Fprint(w, "## Permission analysis\n\n")
	for _, field := range r.header() {
		fmt.Fprintf(w, "- **%s**: %s\n", field[0], escape.Markdown(field[1]))
	}
	for _, s := range r.sections() {
		columns := []string{"Pattern", "Count", "Example", "Notes"}
		if s.cell != nil {
			columns = []string{"Pattern", "Count", "Example", s.extra, "Notes"}
		}
		fmt.Fprintf(w, "\n### %s\n\n| %s |\n%s|\n", s.title, strings.Join(columns, " | "), strings.Repeat("|---", len(columns)))
		for _, p := range s.patterns {
			cells := []string{escape.MarkdownCode(p.Pattern), strconv.Itoa(p.Count), escape.MarkdownCode(phrase.Clip(p.Example, widestExample))}
			if s.code {
				cells = append(cells, escape.MarkdownCode(s.cell(p)))
			} else if s.cell != nil {
				cells = append(cells, escape.Markdown(s.cell(p)))
			}
			cells = append(cells, strings.Join(p.remarks(escape.Markdown, escape.MarkdownCode), "<br>"))
			fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | "))
		}
	}
	fmt.Fprint(w, "\n### Summary\n\n")
	for _, line := range r.summary() {
		fmt.Fprintln(w, "-", escape.Markdown(line))
	}
	for _, s := range r.snippets() {
		// No line can close the fence: each starts with a key, a quote, a bracket or a dash.
		fmt.Fprintf(w, "\nAdd to %s:\n\n```%s\n", s.where, s.language)
		for _, line := range s.lines {
			fmt.Fprintln(w, escape.Terminal(line))
		}
		fmt.Fprintln(w, "```")
	}
}
