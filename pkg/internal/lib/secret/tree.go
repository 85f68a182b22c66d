package secret

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// Leak is a secret in a string of a document, which may be an object's key.
type Leak struct {
	Node *document.Node
	Match
	// Nested marks one that MaskTree leaves, and that version 1 of the manifest did not report.
	Nested  bool
	inProse bool
}

// InTree returns the secrets below root, judging each string by the key or flag that it sits under too.
func InTree(root *document.Node) []Leak {
	var w walker
	w.node(root, option{}, "")
	return append(w.leaks, w.nestedLeaks...)
}

// FirstInEach is InTree with only the first secret of each value, for one finding on it.
// In prose only a token's format counts, as a password there is nearly always made up.
func FirstInEach(root *document.Node) []Leak {
	isReal := func(leak Leak) bool {
		return !leak.inProse || slices.ContainsFunc(FindTokens(leak.Node.Text), func(token Match) bool { return token.Start < leak.End && leak.Start < token.End })
	}
	return collect.UniqueBy(collect.Where(InTree(root), isReal), func(leak Leak) *document.Node { return leak.Node })
}

// proseKeys hold text for a model or a person.
const proseKeys = "prompt initialPrompt systemPrompt system_prompt append_system_prompt compact_prompt instructions developer_instructions customInstructions " +
	"roleDefinition template description comment statusMessage argument-hint when_to_use"

// MaskNested returns root with InTree's secrets masked. Nodes keep their positions, and root is not changed.
func MaskNested(root *document.Node) *document.Node { return maskLeaks(root, InTree(root)) }

// MaskTree is MaskNested as digest scheme v1 needs it: it leaves the Nested secrets.
func MaskTree(root *document.Node) *document.Node {
	return maskLeaks(root, slices.DeleteFunc(InTree(root), func(leak Leak) bool { return leak.Nested }))
}

// MaskWords masks the secrets among a command's words, also one that only the flag before it gives away.
func MaskWords(words []string) []string {
	items := collect.Map(words, func(word string) *document.Node { return &document.Node{Kind: document.String, Text: word} })
	return collect.Map(MaskTree(document.ListOf(items...)).Items, (*document.Node).Str)
}

func maskLeaks(root *document.Node, leaks []Leak) *document.Node {
	if len(leaks) == 0 {
		return root
	}
	// A YAML alias can bring one node here twice.
	return masked(root, collect.Groups(leaks, func(leak Leak) *document.Node { return leak.Node }))
}

func masked(node *document.Node, leaks map[*document.Node][]Leak) *document.Node {
	if node == nil {
		return nil
	}
	clone := *node
	if found := leaks[node]; found != nil {
		matches := collect.Map(found, func(leak Leak) Match { return leak.Match })
		clone.Kind, clone.Text = document.String, Mask(replace(node.Text, Merge(matches)))
	}
	clone.Items = collect.Map(node.Items, func(item *document.Node) *document.Node { return masked(item, leaks) })
	clone.Members = collect.Map(node.Members, func(member document.Member) document.Member {
		return document.Member{Key: masked(member.Key, leaks), Value: masked(member.Value, leaks)}
	})
	return &clone
}

type walker struct{ leaks, nestedLeaks []Leak }

// node visits a value that sits under a key or flag. program is what a list of arguments is given to.
func (w *walker) node(node *document.Node, under option, program string) {
	switch {
	case node.Is(document.String), node.Is(document.Number):
		w.scalar(node, under)
	case node.Is(document.Array):
		w.list(node, program)
	case node.Is(document.Object):
		w.object(node)
	}
}

func (w *walker) object(node *document.Node) {
	program := node.Get("command").Str()
	for _, member := range node.Members {
		w.scalar(member.Key, option{})
		name := member.Key.Text
		switch {
		case name == "value": // {"name": "API_KEY", "value": "..."}
			name = node.Get("name").Str() + node.Get("key").Str()
		case name == "default" && node.Get("password").IsTrue(): // an input prompt of VS Code
			name = "password"
		}
		found := len(w.leaks)
		w.node(member.Value, option{name: name, level: nameStrength(name)}, program)
		for i := found; i < len(w.leaks) && member.Value.Is(document.String); i++ {
			w.leaks[i].inProse = wordlist.Has(proseKeys, member.Key.Text)
		}
		if under := holderOf(name); under.steps == 0 || member.Value.IsContainer() {
			w.nested(member.Value, under)
		}
	}
}

func (w *walker) list(node *document.Node, program string) {
	var words command
	words.next(path.Base(program))
	var pending option
	for _, item := range node.Items {
		under := pending
		pending = option{}
		if !item.Is(document.String) {
			w.node(item, under, "")
			if !item.Is(document.Number) { // a number is part of a command's text, which stored approvals hold
				w.nested(item, holder{name: under.name, level: under.level})
			}
			continue
		}
		if strings.HasPrefix(item.Text, "-") {
			under = option{}
		}
		word := item.Text[:skip(item.Text, 0, isNameByte)]
		switch found := words.next(word); {
		case found.attached > 0:
			under = found
		case found.pair && at(item.Text, len(word)) == '=':
			under, under.attached = found, len(word)+1
		case word == item.Text:
			pending = found
		}
		w.scalar(item, under)
	}
}

func (w *walker) scalar(node *document.Node, under option) {
	for _, match := range inScalar(node.Text, under) {
		w.leaks = append(w.leaks, Leak{Node: node, Match: match})
	}
}

func inScalar(text string, under option) []Match {
	s := scanner{text: text}
	s.scan()
	if under.level != unrelated {
		s.taken = 0
		end := len(strings.TrimRight(s.text, " \t\r\n"))
		start := skip(s.text[:end], min(under.attached, end), isBlank)
		switch after := afterScheme(s.text[:end], start); {
		case under.pair:
			s.pair(start, end, under.name)
		case after > start:
			s.judge(after, end, under.name, token)
		default:
			s.judge(start, end, under.name, under.level)
		}
	} else if start := afterScheme(s.text, 0); start > 0 && strings.HasPrefix(s.text, "Bearer ") {
		s.taken = 0
		s.judge(start, len(s.text), "bearer token", guarded)
	}
	return Merge(s.matches)
}
