package claude

import (
	"slices"
	"strings"
	"unicode"

	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
)

// maxHarmlessBytes is the size above which a value is not harmless. The client hands some to the hooks that it starts.
const maxHarmlessBytes = 16 << 10

// isOrdinary reports whether a value has the size and the form that any harmless one must have.
func isOrdinary(value *document.Node) bool {
	return len(value.Canonical()) <= maxHarmlessBytes && !holdsOddity(value)
}

// holdsOddity finds a control character, or a key that changes how JavaScript treats its object.
func holdsOddity(value *document.Node) bool {
	isOdd := func(char rune) bool { return unicode.IsControl(char) && !strings.ContainsRune("\t\n\r\x1b", char) }
	return strings.ContainsFunc(value.Text, isOdd) || slices.ContainsFunc(value.Items, holdsOddity) ||
		slices.ContainsFunc(value.Members, func(member document.Member) bool {
			return member.Key.Text == "toString" || member.Key.Text == "__proto__" || holdsOddity(member.Key) || holdsOddity(member.Value)
		})
}

// reviewUnexpected sends a key that is usually harmless to review, because its value is not what the key is for.
func (r *reading) reviewUnexpected(at keyPath, value *document.Node) {
	item := setting(at, value, "has an unexpected type, form or size, so the client may drop the file or fail to start a guard")
	if len(item.Value) > maxHarmlessBytes {
		item.Value = document.Quote(digest.Value(value))
	}
	item.Since = format.V2
	r.add(item)
}
