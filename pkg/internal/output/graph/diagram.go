package graph

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
)

// labelWidth keeps a diagram within the size that GitHub renders.
const labelWidth = 64

// paint is the fill and the outline of each severity.
var paint = [...]struct{ fill, stroke string }{
	finding.Notice:  {"#ddf4ff", "#0969da"},
	finding.Warning: {"#fff8c5", "#9a6700"},
	finding.Error:   {"#ffebe9", "#cf222e"},
}

// lines returns a node's text: its caption, then the checks that it fails, so that no risk is told by colour alone.
func (d *drawn) lines() []string {
	lines := []string{d.caption(labelWidth)}
	if len(d.checks) > 0 {
		lines = append(lines, "⚠ "+strings.Join(d.checks, ", "))
	} else if d.Risk > finding.Notice && len(d.children) == 0 {
		lines = append(lines, "⚠ "+d.Risk.String())
	}
	return lines
}

// WriteMermaid writes the folded graph as a flowchart. It holds no backtick, so it can stand in a Markdown fence.
func (g *Graph) WriteMermaid(w io.Writer) {
	fmt.Fprint(w, "flowchart LR\n")
	var risky [len(paint)][]string
	walk(g.drawing(), nil, func(n, parent *drawn) {
		shape := `("%s")`
		switch n.Kind {
		case agentNode:
			shape = `(["%s"])`
		case serverNode, groupNode:
			shape = `["%s"]`
		}
		fmt.Fprintf(w, "  %s"+shape+"\n", n.ID, strings.Join(collect.Map(n.lines(), mermaidText), "<br>"))
		if parent != nil {
			fmt.Fprintf(w, "  %s --> %s\n", parent.ID, n.ID)
		}
		if n.Kind != agentNode || len(n.checks) > 0 {
			risky[n.Risk] = append(risky[n.Risk], n.ID)
		}
	})
	if len(g.agents) == 0 {
		fmt.Fprint(w, "  none[\"no servers or rules\"]\n")
	}
	for severity := finding.Notice; severity <= finding.Error; severity++ {
		if ids := risky[severity]; len(ids) > 0 {
			// Mermaid's own style sheet has a class named "error".
			fmt.Fprintf(w, "  classDef %sRisk fill:%s,stroke:%s,color:#1f2328\n", severity, paint[severity].fill, paint[severity].stroke)
			fmt.Fprintf(w, "  class %s %sRisk\n", strings.Join(ids, ","), severity)
		}
	}
}

// mermaidText keeps only what is plain in Mermaid's grammar, in Markdown and in HTML, and writes the rest as entity codes.
func mermaidText(text string) string {
	runes := []rune(escape.Visible(text))
	plain := func(i int) bool {
		return 0 <= i && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	var out strings.Builder
	for i, r := range runes {
		keep := plain(i) || r == '⚠' || strings.ContainsRune("/,()=", r)
		switch r {
		case ' ': // "direction TB" is a statement wherever it stands
			keep = !strings.HasSuffix(out.String(), "direction")
		case '.': // www. starts a link
			keep = !strings.HasSuffix(out.String(), "www")
		case '-', '+':
			keep = i > 0 || plain(i+1)
		case '_': // one or two form no emphasis inside a word
			keep = plain(i-1) && (plain(i+1) || plain(i+2) && runes[i+1] == '_') || plain(i-2) && runes[i-1] == '_' && plain(i+1)
		}
		if keep {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}

// WriteDOT writes the folded graph for Graphviz.
func (g *Graph) WriteDOT(w io.Writer) {
	fmt.Fprint(w, `digraph permgate {
  graph [rankdir=LR, nodesep=0.12, ranksep=0.5];
  node [shape=box, style="rounded,filled", fillcolor="#f6f8fa", color="#8c959f", fontname="Helvetica", fontsize=11, height=0.3];
  edge [color="#8c959f", arrowsize=0.6];
`)
	walk(g.drawing(), nil, func(n, parent *drawn) {
		fmt.Fprintf(w, `  %s [label="%s"`, n.ID, strings.Join(collect.Map(n.lines(), dotText), `\n`))
		if n.Risk != 0 && (n.Kind != agentNode || len(n.checks) > 0) {
			fmt.Fprintf(w, `, fillcolor="%s", color="%s"`, paint[n.Risk].fill, paint[n.Risk].stroke)
		}
		if n.Kind == agentNode {
			fmt.Fprint(w, ", penwidth=2")
		}
		fmt.Fprint(w, "];\n")
		if parent != nil {
			fmt.Fprintf(w, "  %s -> %s;\n", parent.ID, n.ID)
		}
	})
	fmt.Fprint(w, "}\n")
}

// dotText escapes for a quoted label, in which Graphviz expands \N and its like, and HTML entities.
func dotText(text string) string {
	return strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace(escape.Terminal(text))
}
