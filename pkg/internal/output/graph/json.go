package graph

import (
	"io"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
)

// Data is a graph as JSON: the whole of it as a tree, and the folded one as nodes and edges.
type Data struct {
	Version  int               `json:"version"`
	Agents   []*Node           `json:"agents"`
	Nodes    []drawn           `json:"nodes"`
	Edges    []edge            `json:"edges"`
	Findings []finding.Finding `json:"findings"`
}

type edge struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Data returns the graph for programs.
func (g *Graph) Data() Data {
	data := Data{1, append([]*Node{}, g.agents...), []drawn{}, []edge{}, append([]finding.Finding{}, g.findings...)}
	walk(g.drawing(), nil, func(n, parent *drawn) {
		data.Nodes = append(data.Nodes, *n)
		if parent != nil {
			data.Edges = append(data.Edges, edge{parent.ID, n.ID})
		}
	})
	return data
}

// WriteJSON writes its Data.
func (g *Graph) WriteJSON(w io.Writer) error { return escape.WriteJSON(w, g.Data()) }
