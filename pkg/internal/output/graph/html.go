package graph

import (
	_ "embed" // for the page's style and script
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
	"github.com/permgate/permgate/pkg/internal/output/page"
)

// The style and the script of a drawing. They act on any element of class "drawing" that WriteDrawing fills.
var (
	//go:embed drawing.css
	Style string
	//go:embed drawing.js
	Script string
)

// WriteHTML writes one page that needs no network.
func (g *Graph) WriteHTML(w io.Writer) {
	page.Frame{Title: "What the agent can reach", Style: Style, Script: Script}.Write(w, func() {
		fmt.Fprint(w, `<main class="drawing">`)
		g.WriteDrawing(w, 1)
		fmt.Fprint(w, "</main>\n")
	})
}

// WriteDrawing writes the graph beside its findings, under a heading of some level. It opens folded, and holds every node.
func (g *Graph) WriteDrawing(w io.Writer, level int) {
	fmt.Fprintf(w, `<header><h%d>What the agent can reach</h%[1]d><p>%s</p><p class="hint">Select a node for its findings. Arrow keys move, Esc shows all.</p></header>
<div class="tree">
`, level, g.summary())
	f, root := g.fold()
	f.writeList(w, root)
	fmt.Fprint(w, `</div>
<aside aria-live="polite" aria-label="Findings" tabindex="0">
<p id="kind"></p><h2 id="title">All findings</h2><p id="detail"></p><p id="place"></p>
`)
	for i, found := range g.findings {
		fmt.Fprintf(w, `<article id="f%d" class="%s"><h3><b>%[2]s</b> %s</h3><p>%s</p>`, i, found.Severity, page.Text(found.Check), page.Text(found.Message))
		if found.Example != "" {
			fmt.Fprintf(w, "<p><b>Example</b> <code>%s</code></p>", page.Text(found.Example))
		}
		if found.Fix != "" {
			fmt.Fprintf(w, "<p><b>Fix</b> %s</p>", page.Text(found.Fix))
		}
		writeRules(w, "deny", found.Deny)
		writeRules(w, "ask", found.Ask)
		fmt.Fprintf(w, "<footer data-line=\"%d\">%s</footer></article>\n", found.Line, page.Text(place(found.File, found.Line)))
	}
	fmt.Fprintf(w, "<p id=\"none\"%s>No findings.</p>\n</aside>\n", hiddenIf(len(g.findings) > 0))
}

// writeRules gives in full the rules that a remedy only starts to list.
func writeRules(w io.Writer, list string, rules []string) {
	if len(rules) > 0 {
		fmt.Fprintf(w, "<details><summary>%s to add</summary><code>%s</code></details>",
			phrase.Plural(len(rules), list+" rule"), strings.Join(collect.Map(rules, page.Text), "<br>"))
	}
}

func (f folding) writeList(w io.Writer, parent *Node) {
	if len(parent.Children) == 0 {
		return
	}
	fmt.Fprint(w, "<ul>\n")
	for _, n := range parent.Children {
		// Below a hidden node nothing is folded, so that one step shows it whole.
		fmt.Fprintf(w, "<li%s>", hiddenIf(f.shown[parent] && !f.shown[n]))
		writeButton(w, n.facts)
		f.writeList(w, n)
		fmt.Fprint(w, "</li>\n")
	}
	if more, folded := f.more(parent); folded && f.shown[parent] {
		fmt.Fprint(w, `<li class="fold">`)
		writeButton(w, more)
		fmt.Fprint(w, "</li>\n")
	}
	fmt.Fprint(w, "</ul>")
}

func writeButton(w io.Writer, n facts) {
	findings := collect.Map(n.Findings, strconv.Itoa)
	fmt.Fprintf(w, `<button type="button" id="%s" class="%s" data-findings="%s" data-detail="%s" data-place="%s">`,
		n.ID, strings.TrimSpace(n.kindWords()+" "+n.Risk.String()), strings.Join(findings, " "), page.Text(n.Detail), page.Text(place(n.File, n.Line)))
	if n.Kind != groupNode && n.Kind != moreNode {
		fmt.Fprintf(w, "<small>%s</small> ", n.kindWords())
	}
	fmt.Fprintf(w, "<span>%s</span>", page.Text(n.Label))
	if len(findings) > 0 {
		fmt.Fprintf(w, ` <b aria-label="%s, at worst: %s">%d</b>`, phrase.Plural(len(findings), "finding"), n.Risk, len(findings))
	}
	fmt.Fprint(w, "</button>")
}

func hiddenIf(hidden bool) string {
	if hidden {
		return " hidden"
	}
	return ""
}
