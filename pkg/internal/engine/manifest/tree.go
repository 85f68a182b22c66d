package manifest

import (
	"errors"
	"slices"
	"sort"
	"strconv"

	"gopkg.in/yaml.v3"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// writeMethod is a way to write an edit, from the one that disturbs least.
type writeMethod int

const (
	spliceLines writeMethod = iota
	// expandAliases first writes out what aliases stand for, so that an edit to one place leaves the others alone.
	expandAliases
	rewriteAll
)

// keyOrder places new keys.
var keyOrder = []string{
	"version", "extends", "digest", "tier", "inherited", "scripts", "unfollowed", "reason", "accept", "expires", "allow", "ask", "deny",
	"settings", "hooks", "servers", "rules", "files", "never", "expect", "only", "approvals", "ignored", "log", "exclude", "tiers", "checks",
}

var errAliased = errors.New("the entry is reached through an alias")

// tree is a YAML tree that remembers how it was read.
type tree struct {
	root     *yaml.Node
	original map[*yaml.Node][]*yaml.Node
	dirty    map[*yaml.Node]bool
}

func (e *Editor) write(method writeMethod) ([]byte, error) {
	var doc yaml.Node
	if err := yaml.Unmarshal(e.manifest.Document.Data, &doc); err != nil {
		return nil, err
	}
	t := &tree{root: doc.Content[0], original: map[*yaml.Node][]*yaml.Node{}, dirty: map[*yaml.Node]bool{}}
	if method != spliceLines {
		t.expand(t.root)
	}
	if e.version != e.manifest.Version {
		t.change(t.root)
		t.set(t.root, "version", &yaml.Node{Kind: yaml.ScalarNode, Value: strconv.Itoa(int(e.version))})
	}
	for _, key := range collect.Unique(e.touched) {
		if err := e.apply(t, key); err != nil {
			return nil, err
		}
	}
	if method == rewriteAll {
		return encode(&doc)
	}
	return t.splice(e.manifest.Document.Data)
}

// change notes that node's content is about to change.
func (t *tree) change(node *yaml.Node) {
	if !t.dirty[node] {
		t.dirty[node], t.original[node] = true, slices.Clone(node.Content)
	}
}

func (e *Editor) apply(t *tree, key listKey) error {
	route := []string{string(key.section)}
	if key.file != MainFile {
		route = []string{"files", key.file, string(key.section)}
	}
	if key.section == Whole {
		route = route[:len(route)-1]
	}
	nodes := []*yaml.Node{t.root}
	t.change(t.root)
	for i, name := range route {
		kind := yaml.MappingNode
		if i == len(route)-1 && key.section != Whole {
			kind = yaml.SequenceNode
		}
		if i == 1 && find(nodes[i], name) < 0 {
			addFile(nodes[i], name)
		}
		child, err := t.child(nodes[i], name, kind)
		if err != nil {
			return err
		}
		nodes = append(nodes, child)
	}

	target, list := nodes[len(nodes)-1], e.lists[key]
	switch {
	case key.section != Whole:
		if err := e.fillList(t, target, list); err != nil {
			return err
		}
	case len(list) == 0:
		t.setFields(target, fieldsOf(&Entry{}))
	default:
		t.setFields(target, fieldsOf(list[0]))
	}
	for i := len(route) - 1; i >= 0 && len(nodes[i+1].Content) == 0; i-- {
		t.set(nodes[i], route[i], nil)
	}
	return nil
}

// addFile gives a file a block, where the alphabet has it.
func addFile(files *yaml.Node, name string) {
	at := 2 * sort.Search(len(files.Content)/2, func(i int) bool { return files.Content[2*i].Value > name })
	files.Content = slices.Insert(files.Content, at, text(name), &yaml.Node{Kind: yaml.MappingNode})
}

func (e *Editor) fillList(t *tree, sequence *yaml.Node, list []*Entry) error {
	old := sequence.Content
	sequence.Content = nil
	for _, entry := range list {
		origin := e.origin[entry]
		switch {
		case origin == nil:
			sequence.Content = append(sequence.Content, entryNode(entry))
			continue
		case origin.index >= len(old) || origin != entry && old[origin.index].Kind == yaml.AliasNode:
			return errAliased
		case origin != entry:
			t.update(old[origin.index], entry)
		}
		sequence.Content = append(sequence.Content, old[origin.index])
	}
	return nil
}

// update rewrites an entry's node in place, so that its comments stay.
func (t *tree) update(node *yaml.Node, entry *Entry) {
	t.change(node)
	// An inherited entry has the form that init gave it, which need not suit a review.
	if isInherited := node.Style&yaml.FlowStyle != 0 && find(node, "inherited") >= 0; node.Kind == yaml.MappingNode && !isInherited {
		t.setFields(node, fieldsOf(entry))
		return
	}
	fresh := entryNode(entry)
	fresh.Line, fresh.Column, fresh.HeadComment, fresh.FootComment = node.Line, node.Column, node.HeadComment, node.FootComment
	if fresh.Kind == yaml.MappingNode && fresh.Style&yaml.FlowStyle == 0 {
		fresh.Content[1].LineComment = node.LineComment
	} else {
		fresh.LineComment = node.LineComment
	}
	*node = *fresh
}

// child returns the collection under a key, ready to change, creating it if need be.
func (t *tree) child(mapping *yaml.Node, key string, kind yaml.Kind) (*yaml.Node, error) {
	at := find(mapping, key)
	if at < 0 {
		t.set(mapping, key, &yaml.Node{Kind: kind})
		at = find(mapping, key)
	}
	node := mapping.Content[at+1]
	if node.Kind == yaml.AliasNode {
		return nil, errAliased
	}
	t.change(node)
	if len(node.Content) == 0 { // null, [] or {}
		if node.LineComment != "" {
			mapping.Content[at].LineComment, node.LineComment = node.LineComment, ""
		}
		node.Kind, node.Tag, node.Value, node.Style = kind, "", "", 0
	}
	return node, nil
}

func find(mapping *yaml.Node, key string) int {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

func (t *tree) setFields(mapping *yaml.Node, fields []field) {
	for _, field := range fields {
		t.set(mapping, field.key, field.value)
	}
}

// set adds, replaces or, for a nil value, removes a key.
func (t *tree) set(mapping *yaml.Node, key string, value *yaml.Node) {
	switch at := find(mapping, key); {
	case at >= 0 && value == nil:
		mapping.Content = slices.Delete(mapping.Content, at, at+2)
	case at >= 0:
		if old := mapping.Content[at+1]; !sameValue(old, value) {
			value.LineComment = old.LineComment
			mapping.Content[at+1], t.dirty[value] = value, true
		}
	case value != nil:
		at = len(mapping.Content)
		for rank := slices.Index(keyOrder, key); at > 0 && rank >= 0 && slices.Index(keyOrder, mapping.Content[at-2].Value) > rank; {
			at -= 2
		}
		mapping.Content = slices.Insert(mapping.Content, at, text(key), value)
	}
}

func sameValue(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, sameValue)
}

// expand replaces each alias and merge key below node with a copy, and reports whether there was one.
func (t *tree) expand(node *yaml.Node) bool {
	before, changed := slices.Clone(node.Content), false
	for _, child := range node.Content {
		if child.Kind == yaml.AliasNode {
			copied := bareCopy(child.Alias)
			copied.Line, copied.Column, copied.LineComment = child.Line, child.Column, child.LineComment
			*child = *copied
			t.dirty[child], changed = true, true
		} else if t.expand(child) {
			changed = true
		}
	}
	if at := find(node, "<<"); node.Kind == yaml.MappingNode && at >= 0 {
		sources := node.Content[at+1 : at+2]
		if sources[0].Kind == yaml.SequenceNode {
			sources = sources[0].Content
		}
		node.Content = slices.Concat(node.Content[:at], node.Content[at+2:])
		for _, source := range sources {
			for i := 0; i+1 < len(source.Content); i += 2 {
				if find(node, source.Content[i].Value) < 0 {
					node.Content = append(node.Content, bareCopy(source.Content[i]), bareCopy(source.Content[i+1]))
				}
			}
		}
		changed = true
	}
	if changed {
		t.dirty[node], t.original[node] = true, before
	}
	return changed
}

// bareCopy copies a value without its anchors, comments and positions.
func bareCopy(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	content := collect.Map(node.Content, bareCopy)
	return &yaml.Node{Kind: node.Kind, Style: node.Style, Tag: node.Tag, Value: node.Value, Content: content}
}
