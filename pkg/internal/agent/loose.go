package agent

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// Loose is an agent file outside a repository, under any name.
type Loose struct {
	// Name uses forward slashes.
	Name string
	Data []byte
}

// JSON returns the file's root, or nil if it is not JSON even with comments.
func (l Loose) JSON() *document.Node {
	doc, err := document.ParseJSON(l.Name, l.Data, document.JSONC)
	if err != nil {
		return nil
	}
	return doc.Root
}

// Recognise returns the path at which a loose file would stand in a repository. Its name
// decides where it can, as many clients' shapes are alike. Any other file is the default agent's.
func (r Registry) Recognise(file Loose) string {
	usual := r.Modelled()[0]
	parts := strings.Split(path.Clean(file.Name), "/")
	for i := range slices.Backward(parts) {
		ending := strings.Join(parts[i:], "/")
		if at := r.alias(ending); at != "" {
			return at
		}
		// What most of the default agent's files mean depends on their neighbours.
		if owner := r.Owner(ending); owner != nil && owner != usual {
			return ending
		}
	}
	for _, d := range r {
		if d.Recognise == nil {
			continue
		}
		if at := d.Recognise(file); at != "" {
			return at
		}
	}
	return usual.MainFile
}

func (r Registry) alias(ending string) string {
	for _, d := range r {
		for pattern, at := range d.Aliases {
			if matched, _ := path.Match(pattern, ending); matched {
				return at
			}
		}
	}
	return ""
}
