package review

import (
	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// RowsAround returns the rows of the innermost rule or item that a place lies in.
func (f *File) RowsAround(place finding.Span) []*Row {
	if f.Document == nil || place.File != f.Path {
		return nil
	}
	if f.byStart == nil {
		f.byStart = make(map[[2]int][]*Row, len(f.Rows))
		for _, row := range f.Rows {
			start := [2]int{row.Span.Line, row.Span.Column}
			f.byStart[start] = append(f.byStart[start], row)
		}
	}
	var rows []*Row
	note := func(node *document.Node) {
		if found := f.byStart[[2]int{node.Span.Line, node.Span.Column}]; len(found) > 0 {
			rows = found
		}
	}
	offset := f.Document.Offset(place.Line, place.Column)
	for node := f.Document.Root; node != nil; {
		parent := node
		node = nil
		for _, member := range parent.Members {
			if member.Key.Start <= offset && offset < member.Value.End {
				note(member.Key)
				node = member.Value
			}
		}
		for _, item := range parent.Items {
			if item.Start <= offset && offset < item.End {
				node = item
			}
		}
		if node != nil {
			note(node)
		}
	}
	return rows
}
