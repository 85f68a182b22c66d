package graph

import (
	"crypto/sha256"
	_ "embed" // for the page's style and script
	"encoding/base64"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
)

var (
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// WriteHTML writes one page that needs no network. It opens folded, and holds every node.
func (g *Graph) WriteHTML(w io.Writer) {
	// A browser reads CRLF as LF before it hashes, and a Windows checkout may have embedded either.
	style, script := strings.ReplaceAll(pageStyle, "\r\n", "\n"), strings.ReplaceAll(pageScript, "\r\n", "\n")
	fmt.Fprintf(w, `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src '%s'; script-src '%s'">
<title>What the agent can reach</title>
<style>%s</style>
</head>
<body>
<header><h1>What the agent can reach</h1><p>%s</p><p class="hint">Select a node for its findings. Arrow keys move, Esc shows all.</p></header>
<main>
`, sourceHash(style), sourceHash(script), style, g.summary())
	f, root := g.fold()
	f.writeList(w, root)
	fmt.Fprint(w, `</main>
<aside aria-live="polite" aria-label="Findings" tabindex="0">
<p id="kind"></p><h2 id="title">All findings</h2><p id="detail"></p><p id="place"></p>
`)
	for i, found := range g.findings {
		fmt.Fprintf(w, `<article id="f%d" class="%s"><h3><b>%[2]s</b> %s</h3><p>%s</p>`, i, found.Severity, htmlText(found.Check), htmlText(found.Message))
		if found.Example != "" {
			fmt.Fprintf(w, "<p><b>Example</b> <code>%s</code></p>", htmlText(found.Example))
		}
		if found.Fix != "" {
			fmt.Fprintf(w, "<p><b>Fix</b> %s</p>", htmlText(found.Fix))
		}
		fmt.Fprintf(w, "<footer>%s</footer></article>\n", htmlText(place(found.File, found.Line)))
	}
	fmt.Fprintf(w, "<p id=\"none\"%s>No findings.</p>\n</aside>\n<script>%s</script>\n</body>\n</html>\n", hiddenIf(len(g.findings) > 0), script)
}

func (f folding) writeList(w io.Writer, parent *node) {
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
		n.ID, strings.TrimSpace(string(n.Kind)+" "+n.Risk.String()), strings.Join(findings, " "), htmlText(n.Detail), htmlText(place(n.File, n.Line)))
	if n.Kind != groupNode && n.Kind != moreNode {
		fmt.Fprintf(w, "<small>%s</small> ", n.Kind)
	}
	fmt.Fprintf(w, "<span>%s</span>", htmlText(n.Label))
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

func sourceHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

// htmlEscaper takes in #, because a CI runner acts on ##[.
var htmlEscaper = strings.NewReplacer("<", "&#60;", ">", "&#62;", "&", "&#38;", `"`, "&#34;", "'", "&#39;", "#", "&#35;")

// htmlText escapes for an element or a quoted attribute.
func htmlText(text string) string { return htmlEscaper.Replace(escape.Visible(text)) }
