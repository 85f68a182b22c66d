package excerpt

import (
	"bytes"
	"slices"
	"sort"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// maskedText is a file's text with the places of its secrets known.
type maskedText struct {
	data []byte
	// hidden holds byte ranges, sorted and apart.
	hidden [][2]int
}

func newMaskedText(doc *document.Document) *maskedText {
	var ranges [][2]int
	for _, match := range secret.Find(string(doc.Data)) {
		ranges = append(ranges, [2]int{match.Start, wordEnd(doc.Data, match.End)})
	}
	if doc.Root != nil {
		for _, leak := range secret.InTree(doc.Root) {
			node := leak.Node
			// Where escapes make the source differ from the text, the whole string is hidden.
			if at := bytes.Index(doc.Data[node.Start:node.End], []byte(node.Text)); at >= 0 {
				ranges = append(ranges, [2]int{node.Start + at + leak.Start, wordEnd(doc.Data, node.Start+at+leak.End)})
			} else {
				ranges = append(ranges, [2]int{node.Start, node.End})
			}
		}
	}
	slices.SortFunc(ranges, func(a, b [2]int) int { return a[0] - b[0] })
	masked := &maskedText{data: doc.Data}
	for _, next := range ranges {
		if last := len(masked.hidden) - 1; last >= 0 && next[0] <= masked.hidden[last][1] {
			masked.hidden[last][1] = max(masked.hidden[last][1], next[1])
		} else {
			masked.hidden = append(masked.hidden, next)
		}
	}
	return masked
}

// wordEnd extends a secret over what a shell would expand in it, which is part of a password as often as not.
func wordEnd(data []byte, end int) int {
	for end < len(data) && data[end] > ' ' && !strings.ContainsRune(`"'\@)`, rune(data[end])) {
		end++
	}
	return end
}

// slice returns the text from start up to end. A secret that starts in it becomes the placeholder.
func (m *maskedText) slice(start, end int) string {
	var out strings.Builder
	first := sort.Search(len(m.hidden), func(i int) bool { return m.hidden[i][1] > start })
	for _, hidden := range m.hidden[first:] {
		if hidden[0] >= end {
			break
		}
		if hidden[0] >= start {
			out.Write(m.data[start:hidden[0]])
			out.WriteString(secret.Placeholder)
		}
		start = min(hidden[1], end)
	}
	out.Write(m.data[start:end])
	return out.String()
}

// Whole returns all of a file's text, masked. A file that is not there has none.
func Whole(doc *document.Document) string {
	if doc == nil {
		return ""
	}
	return newMaskedText(doc).slice(0, len(doc.Data))
}
