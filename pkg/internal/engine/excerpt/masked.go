package excerpt

import (
	"bytes"
	"sort"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// maskedText is a file's text with the places of its secrets known.
type maskedText struct {
	data []byte
	// hidden is sorted, and no two overlap.
	hidden []secret.Match
}

func newMaskedText(doc *document.Kept) *maskedText {
	hidden := secret.Find(string(doc.Data))
	for i, match := range hidden {
		hidden[i].End = wordEnd(doc.Data, match.End)
	}
	if root := doc.Root(); root != nil {
		for _, leak := range secret.InTree(root) {
			node := leak.Node
			// Where escapes make the source differ from the text, the whole string is hidden.
			if at := bytes.Index(doc.Data[node.Start:node.End], []byte(node.Text)); at >= 0 {
				start := node.Start + at
				hidden = append(hidden, secret.Match{Start: start + leak.Start, End: wordEnd(doc.Data, start+leak.End)})
			} else {
				hidden = append(hidden, secret.Match{Start: node.Start, End: node.End})
			}
		}
	}
	return &maskedText{data: doc.Data, hidden: secret.Merge(hidden)}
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
	first := sort.Search(len(m.hidden), func(i int) bool { return m.hidden[i].End > start })
	for _, hidden := range m.hidden[first:] {
		if hidden.Start >= end {
			break
		}
		if hidden.Start >= start {
			out.Write(m.data[start:hidden.Start])
			out.WriteString(secret.Placeholder)
		}
		start = min(hidden.End, end)
	}
	out.Write(m.data[start:end])
	return out.String()
}

// Whole returns all of a file's text, masked. A file that is not there has none.
func Whole(doc *document.Kept) string {
	if doc == nil {
		return ""
	}
	return newMaskedText(doc).slice(0, len(doc.Data))
}
