package graph

import (
	"fmt"
	"io"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/escape"
)

// WriteText writes the folded graph as a tree, then every finding.
func (g *Graph) WriteText(w io.Writer) {
	for _, n := range g.drawing() {
		writeBranch(w, n, "", "")
		fmt.Fprintln(w)
	}
	for _, found := range g.findings {
		at := place(found.File, found.Line)
		if found.Line > 0 {
			at += fmt.Sprintf(":%d", found.Column)
		}
		fmt.Fprintln(w, escape.Terminal(fmt.Sprintf("%s: %s: %s [%s]", at, found.Severity, found.Message, found.Check)))
		if found.Example != "" {
			fmt.Fprintln(w, escape.Terminal("  example: "+found.Example))
		}
		if found.Fix != "" {
			fmt.Fprintln(w, escape.Terminal("  fix: "+found.Fix))
		}
	}
	if len(g.findings) > 0 {
		fmt.Fprintln(w)
	}
	fmt.Fprintln(w, g.summary())
}

func writeBranch(w io.Writer, n drawn, branch, indent string) {
	const width = 100
	line := branch + n.caption(width)
	if n.Kind == serverNode {
		line += "  " + place(n.File, n.Line)
	}
	if len(n.checks) > 0 {
		line += "  ! " + strings.Join(n.checks, ", ")
	} else if n.Risk != 0 && len(n.children) == 0 {
		line += "  ! " + n.Risk.String()
	}
	fmt.Fprintln(w, escape.Terminal(line))
	for i, child := range n.children {
		if i < len(n.children)-1 {
			writeBranch(w, child, indent+"├─ ", indent+"│  ")
		} else {
			writeBranch(w, child, indent+"└─ ", indent+"   ")
		}
	}
}
