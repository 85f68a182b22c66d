package review

import (
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

type position struct{ line, column int }

func startOf(span finding.Span) position { return position{span.Line, span.Column} }

// RowsAround returns the rows of the innermost rule or item that a place lies in.
func (f *File) RowsAround(place finding.Span) []*Row {
	if f.Document == nil || place.File != f.Path {
		return nil
	}
	if f.byStart == nil {
		f.byStart = collect.Groups(f.Rows, func(row *Row) position { return startOf(row.Span) })
	}
	for _, node := range slices.Backward(nodesAround(f.Document.Root(), f.Document.Offset(place.Line, place.Column))) {
		if rows := f.byStart[startOf(node.Span)]; len(rows) > 0 {
			return rows
		}
	}
	return nil
}

// nodesAround returns the keys and values below root that lead to an offset, the outermost first.
func nodesAround(root *document.Node, offset int) (nodes []*document.Node) {
	var inner *document.Node
	for _, member := range root.Fields() {
		if member.Key.Start <= offset && offset < member.Value.End {
			nodes, inner = append(nodes, member.Key), member.Value
		}
	}
	for _, item := range root.Elements() {
		if item.Start <= offset && offset < item.End {
			inner = item
		}
	}
	if inner == nil {
		return nodes
	}
	return slices.Concat(nodes, []*document.Node{inner}, nodesAround(inner, offset))
}
