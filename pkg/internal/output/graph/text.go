package graph

import (
	"fmt"
	"io"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/escape"
)

// WriteText writes the folded graph as a tree, then every finding.
func (g *Graph) WriteText(w io.Writer) error {
	var out strings.Builder
	for _, n := range g.drawing() {
		writeBranch(&out, n, "", "")
		out.WriteByte('\n')
	}
	for _, found := range g.findings {
		at := place(found.File, found.Line)
		if found.Line > 0 {
			at += fmt.Sprintf(":%d", found.Column)
		}
		fmt.Fprintln(&out, escape.Terminal(fmt.Sprintf("%s: %s: %s [%s]", at, found.Severity, found.Message, found.Check)))
		if found.Example != "" {
			fmt.Fprintln(&out, escape.Terminal("  example: "+found.Example))
		}
		if found.Fix != "" {
			fmt.Fprintln(&out, escape.Terminal("  fix: "+found.Fix))
		}
	}
	if len(g.findings) > 0 {
		out.WriteByte('\n')
	}
	fmt.Fprintln(&out, g.summary())
	_, err := io.WriteString(w, out.String())
	return err
}

func writeBranch(out *strings.Builder, n drawn, branch, indent string) {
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
	fmt.Fprintln(out, escape.Terminal(line))
	for i, child := range n.children {
		if i < len(n.children)-1 {
			writeBranch(out, child, indent+"├─ ", indent+"│  ")
		} else {
			writeBranch(out, child, indent+"└─ ", indent+"   ")
		}
	}
}
