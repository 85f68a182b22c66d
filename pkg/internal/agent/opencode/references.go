package opencode

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/lazy"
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
	name, inside := r.Beside(ref.target)
	return name, inside && !strings.HasPrefix(ref.target, "~") && !path.IsAbs(ref.target) && !strings.Contains(name, "{")
}

// addReferringRule reviews a rule that a reference stands in for.
func (r *reading) addReferringRule(key string, member document.Member) {
	item := agent.Grant(key, member, "takes a rule from a variable or a file, so it may allow anything")
	r.pinInclusions(&item, append(references(key), r.referencesIn(member.Value)...))
	r.AddGuard(item)
}

// readReferringKeys reviews each member whose key holds a reference, since it may turn into any other key.
func (r *reading) readReferringKeys(prefix string, value *document.Node) {
	for _, element := range value.Elements() {
		r.readReferringKeys(prefix, element)
	}
	for _, member := range value.Fields() {
		key := prefix + member.Key.Text
		if !r.holdsReference(member.Key.Text) {
			r.readReferringKeys(key+".", member.Value)
			continue
		}
		grant := agent.Grant(key, member, "takes a key's name from a variable or a file, so it may set anything")
		grant.Since = format.V2
		if r.itemLike(grant) == nil {
			r.Add(grant)
		}
		item := r.itemLike(grant)
		for _, name := range r.included(append(references(key), r.referencesIn(member.Value)...)) {
			r.attachSinceV2(item)(r.Source.Follower(".").Content(name))
		}
	}
}

// variable matches an {env:NAME}.
var variable = lazy.Regexp(`\{env:[^}]+\}`)

// readJoinedReferences reviews a file in which an unset variable completes a reference, as in {fi{env:X}le:path}.
func (r *reading) readJoinedReferences(text string) {
	joined := variable().ReplaceAllString(text, "")
	if strings.Count(joined, "{file:") <= strings.Count(variable().ReplaceAllString(text, " "), "{file:") {
		return
	}
	r.File.ReviewWhole(digest.Text(text), "has an {env:} in the middle of a {file:}, which hides what it includes")
	item := &r.File.Items[len(r.File.Items)-1]
	item.Since = format.V2
	r.pinInclusions(item, references(joined))
}

// referencesIn returns those in the keys and strings of a value, where this kind of file replaces them.
func (r *reading) referencesIn(value *document.Node) (found []reference) {
	if r.substitutes {
		value.EachString(true, func(node *document.Node) { found = append(found, references(node.Text)...) })
	}
	return found
}

// pinInclusions ties an item to the repository files that some references include.
func (r *reading) pinInclusions(item *agent.Item, found []reference) {
	for _, name := range r.included(found) {
		r.File.Attach(item)(r.Source.Follower(".").Content(name))
	}
}

// included returns the repository files that some references include.
func (r *reading) included(found []reference) (names []string) {
	for _, ref := range found {
		if name, inside := r.inRepository(ref); ref.file && inside {
			names = append(names, name)
		}
	}
	return names
}

// readInclusions reviews a harmless key only if it pulls in a file that is private to the machine.
func (r *reading) readInclusions(key string, member document.Member) {
	isPrivate := func(ref reference) bool {
		name, inside := r.inRepository(ref)
		return ref.file && (!inside || r.Source.Catalogue.Path(false, name).Tier == tier.Destructive)
	}
	if slices.ContainsFunc(r.referencesIn(member.Value), isPrivate) {
		r.Add(agent.Grant(key, member, "reads a private file into the configuration, from where it can reach the model"))
	}
}

// reshapes reports whether a reference in data can change the file's structure.
// The client replaces them in the raw text, so one can close a comment, swallow
// a rule or stand for a whole object. If so, parses says whether data is JSON as it stands.
func reshapes(data []byte) (reshaped, parses bool) {
	text := string(data)
	found := references(text)
	if len(found) == 0 {
		return false, false
	}
	doc, err := document.ParseJSON("", data, document.JSONC)
	if err != nil {
		// It may still be plainly broken, with every reference inside a string.
		return slices.ContainsFunc(found, func(ref reference) bool {
			return strings.Count(ref.lineBefore(text), `"`)%2 == 0 || strings.Contains(ref.target, `"`)
		}), false
	}
	var texts []*document.Node
	doc.Root.EachString(true, func(node *document.Node) { texts = append(texts, node) })
	return slices.ContainsFunc(found, func(ref reference) bool {
		at, _ := slices.BinarySearchFunc(texts, ref.start, func(node *document.Node, offset int) int { return node.End - 1 - offset })
		inString := at < len(texts) && texts[at].Start < ref.start && ref.end < texts[at].End
		return !inString && !ref.inLineComment(text)
	}), true
}

func (ref reference) lineBefore(text string) string {
	return text[strings.LastIndexByte(text[:ref.start], '\n')+1 : ref.start]
}

// inLineComment reports whether a reference lies wholly in a line that is a // comment, and that can end no /* one.
func (ref reference) inLineComment(text string) bool {
	before := strings.TrimSpace(ref.lineBefore(text))
	rest, _, _ := strings.Cut(text[ref.start:], "\n")
	return strings.HasPrefix(before, "//") && ref.end-ref.start <= len(rest) && !strings.Contains(before+rest, "*")
}
