package document

import (
	"sync"
	"weak"

	"github.com/permgate/permgate/pkg/finding"
)

// Kept is a document that stays for the rest of a run. A tree takes up to a hundred times the memory
// of its text, so only the text is sure to stay: the tree is parsed again if it was collected meanwhile.
type Kept struct {
	*Text

	lock  sync.Mutex
	root  weak.Pointer[Node]
	parse func() *Node
}

// Keep returns the document as a Kept, or nil for nil. Its tree must not be changed afterwards.
func (d *Document) Keep() *Kept {
	if d == nil {
		return nil
	}
	if d.kept == nil {
		d.kept = &Kept{Text: d.Text, root: weak.Make(d.Root), parse: d.parse}
		if root := d.Root; d.parse == nil {
			d.kept.parse = func() *Node { return root }
		}
	}
	return d.kept
}

// ParsedBy notes how the document came from its text, so that Keep can let go of the tree. It returns d.
func (d *Document) ParsedBy(parse func(path string, data []byte) (*Document, error)) *Document {
	path, data := d.Path, d.Data
	d.parse = func() *Node {
		again, err := parse(path, data)
		if err != nil {
			panic("a document does not parse a second time: " + err.Error())
		}
		return again.Root
	}
	return d
}

// Root returns the tree, or nil for nil. Two calls give equal nodes, but not always the same ones.
func (k *Kept) Root() *Node {
	if k == nil {
		return nil
	}
	k.lock.Lock()
	defer k.lock.Unlock()
	root := k.root.Value()
	if root == nil {
		root = k.parse()
		k.root = weak.Make(root)
	}
	return root
}

// Open returns the text with its tree, which stays as long as the result does, or nil for nil. It lists no repeated keys.
func (k *Kept) Open() *Document {
	if k == nil {
		return nil
	}
	return &Document{Text: k.Text, Root: k.Root(), kept: k}
}

// KeySpan is that of Document.
func (k *Kept) KeySpan(keys ...string) finding.Span { return k.Open().KeySpan(keys...) }
