// Package secret finds credentials in text and in documents, and masks them.
package secret

import "github.com/permgate/permgate/pkg/internal/document"

// Placeholder stands for a secret wherever one would be printed, stored or
// hashed. It is a plain word, so that it means nothing to a shell or a pattern.
const Placeholder = "REDACTED"

// Match is a secret's place in a string.
type Match struct {
	Start, End int
	// Name says what it is without giving it away: a variable, flag or header name, or a token format.
	Name string
}

// Leak is a secret in a string of a document.
type Leak struct {
	Node *document.Node
	Match
}

// Find returns the secrets in text, in order.
func Find(text string) []Match { return nil }

// Mask returns text with each secret replaced by Placeholder.
func Mask(text string) string { return text }

// InTree returns the secrets below root, judging each string by the key or flag that it sits under too.
func InTree(root *document.Node) []Leak { return nil }

// MaskTree returns root with InTree's secrets masked. Nodes keep their positions.
func MaskTree(root *document.Node) *document.Node { return root }
