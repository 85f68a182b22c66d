package graph

import (
	"io"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
)

// WriteJSON writes the whole graph as a tree, and the folded one as nodes and edges.
func (g *Graph) WriteJSON(w io.Writer) error {
	type edge struct {
		From string `json:"from"`
		To   string `json:"to"`
	}
	result := struct {
		Version  int               `json:"version"`
		Agents   []*node           `json:"agents"`
		Nodes    []drawn           `json:"nodes"`
		Edges    []edge            `json:"edges"`
		Findings []finding.Finding `json:"findings"`
	}{1, append([]*node{}, g.agents...), []drawn{}, []edge{}, append([]finding.Finding{}, g.findings...)}
	walk(g.drawing(), nil, func(n, parent *drawn) {
		result.Nodes = append(result.Nodes, *n)
		if parent != nil {
			result.Edges = append(result.Edges, edge{parent.ID, n.ID})
		}
	})
	return escape.WriteJSON(w, result)
}
