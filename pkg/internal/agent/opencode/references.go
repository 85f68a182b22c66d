package opencode

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// reference is an {env:NAME} or a {file:path}.
type reference struct {
	start, end int
	file       bool
	target     string
}

// references also returns those inside another, since variables are replaced before files.
func references(text string) []reference {
	var found []reference
	end := 0
	for at := range len(text) {
		if text[at] != '{' {
			continue
		}
		file := strings.HasPrefix(text[at:], "{file:")
		if !file && !strings.HasPrefix(text[at:], "{env:") {
			continue
		}
		if end <= at {
			length := strings.IndexByte(text[at:], '}')
			if length < 0 {
				break
			}
			end = at + length + 1
		}
		_, target, _ := strings.Cut(text[at:end-1], ":")
		found = append(found, reference{at, end, file, target})
	}
	return found
}

// asWildcards returns a pattern with * for each reference.
func asWildcards(pattern string) string {
	var text strings.Builder
	done := 0
	for _, ref := range references(pattern) {
		if ref.start >= done {
			text.WriteString(pattern[done:ref.start] + "*")
			done = ref.end
		}
	}
	return text.String() + pattern[done:]
}

func (r *reading) holdsReference(text string) bool { return r.substitutes && len(references(text)) > 0 }

// inRepository returns the path of the file that a reference includes, if the repository could hold it.
func (r *reading) inRepository(ref reference) (string, bool) {
	name := path.Join(path.Dir(r.file.Path), ref.target)
	return name, !strings.HasPrefix(ref.target, "~") && !path.IsAbs(ref.target) && !strings.HasPrefix(name+"/", "../") && !strings.Contains(name, "{")
}

// referring returns the item for a rule that a reference stands in for.
func (r *reading) referring(key string, member document.Member) agent.Item {
	item := agent.Grant(key, member, "takes a rule from a variable or a file, so it may allow anything")
	item.Guards = true
	r.pinInclusions(&item, key, member.Value)
	return item
}

// pinInclusions ties an item to the repository files that its key and value include.
func (r *reading) pinInclusions(item *agent.Item, key string, value *document.Node) {
	if !r.substitutes {
		return
	}
	found := references(key)
	value.EachString(true, func(node *document.Node) { found = append(found, references(node.Text)...) })
	for _, ref := range found {
		if name, inside := r.inRepository(ref); ref.file && inside {
			r.file.Attach(item)(r.source.Follower(".").Content(name))
		}
	}
}

// readInclusions reviews a harmless key only if it pulls in a file that is private to the machine.
func (r *reading) readInclusions(key string, member document.Member) {
	private := false
	member.Value.EachString(true, func(node *document.Node) {
		private = private || slices.ContainsFunc(references(node.Text), func(ref reference) bool {
			name, inside := r.inRepository(ref)
			return ref.file && (!inside || r.source.Catalogue.Path(false, name).Tier == tier.Destructive)
		})
	})

	if private && r.substitutes {
		r.add(agent.Grant(key, member, "reads a private file into the configuration, from where it can reach the model"))
	}
}

// reshapes reports whether a reference in data can change the file's structure.
// The client replaces them in the raw text, so one can close a comment, swallow
// a rule or stand for a whole object. doc is nil if data does not parse as it is.
func reshapes(data []byte, doc *document.Document) bool {
	text := string(data)
	found := references(text)
	if len(found) == 0 {
		return false
	}
	if doc == nil {
		// It may still be plainly broken, with every reference inside a string.
		return slices.ContainsFunc(found, func(ref reference) bool {
			return bytes.Count(data[bytes.LastIndexByte(data[:ref.start], '\n')+1:ref.start], []byte(`"`))%2 == 0 || strings.Contains(ref.target, `"`)
		})
	}
	var texts []*document.Node
	doc.Root.EachString(true, func(node *document.Node) { texts = append(texts, node) })
	return slices.ContainsFunc(found, func(ref reference) bool {
		at, _ := slices.BinarySearchFunc(texts, ref.start, func(node *document.Node, offset int) int { return node.End - 1 - offset })
		if at < len(texts) && texts[at].Start < ref.start && ref.end < texts[at].End {
			return false
		}
		line := strings.TrimSpace(text[strings.LastIndexByte(text[:ref.start], '\n')+1 : ref.start])
		rest, _, _ := strings.Cut(text[ref.start:], "\n")
		return !strings.HasPrefix(line, "//") || ref.end-ref.start > len(rest) || strings.Contains(line+rest, "*")
	})
}
