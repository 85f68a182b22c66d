package report

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
)

// ANSI styles.
const (
	bold   = "1"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
	cyan   = "1;36"
)

func (o Options) paint(style, text string) string {
	if !o.Color {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

// Text writes a report for a terminal.
func Text(w io.Writer, r *engine.Result, options Options) {
	for _, found := range shown(r, options.Verbose) {
		TextFinding(w, found, options)
		fmt.Fprintln(w)
	}
	for _, remark := range r.Remarks {
		fmt.Fprintln(w, "note:", escape.Terminal(remark))
	}
	style := red
	if r.Passed {
		style = green
	}
	fmt.Fprintf(w, "%s: %s\n", options.paint(style, verdict(r)), tally(r, options.Verbose))
}

// TextFinding writes one cause with its source line.
func TextFinding(w io.Writer, found engine.Cause, options Options) {
	style := [...]string{finding.Notice: cyan, finding.Warning: yellow, finding.Error: red}[found.Severity]
	place := escape.Terminal(fmt.Sprintf("%s:%d:%d:", found.File, found.Line, found.Column))
	fmt.Fprintf(w, "%s %s %s [%s]\n", options.paint(bold, place), options.paint(style, found.Severity.String()+":"), escape.Terminal(found.Message), found.Check)
	if excerpt := found.Source; excerpt != nil {
		// Escaping ever longer starts of the line measures it as it is printed.
		printed := func(text string) string { return escape.Terminal("| " + strings.ReplaceAll(text, "\t", " ")) }
		start := utf8.RuneCountInString(printed(excerpt.Before))
		width := max(utf8.RuneCountInString(printed(excerpt.Before+excerpt.Marked))-start, 1)
		number := fmt.Sprintf("%5d", found.Line)
		fmt.Fprintf(w, "%s %s\n", number, printed(excerpt.Before+excerpt.Marked+excerpt.After))
		fmt.Fprintf(w, "%*s |%*s%s\n", len(number), "", start-1, "", options.paint(style, strings.Repeat("^", width)))
	}
	for _, line := range details(found) {
		fmt.Fprintln(w, " ", escape.Terminal(line))
	}
}
