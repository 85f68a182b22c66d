package manifest

import (
	"bytes"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
)

func encode(node *yaml.Node) ([]byte, error) {
	hides := quoteHidden(node)
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(node); err != nil {
		return nil, err
	}
	err := encoder.Close()
	if hides {
		return []byte(escape.YAML(out.String())), err
	}
	return out.Bytes(), err
}

// quoteHidden puts each string with a character that escape.YAML spells out in double quotes, and reports whether there is one.
func quoteHidden(node *yaml.Node) (found bool) {
	if node.Kind == yaml.ScalarNode && escape.YAML(node.Value) != node.Value {
		node.Style, found = yaml.DoubleQuotedStyle, true
	}
	for _, child := range node.Content {
		found = quoteHidden(child) || found
	}
	return found
}

// countValues counts node and the values below it, without keys.
func countValues(node *yaml.Node) int {
	count := 1
	for i, child := range node.Content {
		if node.Kind != yaml.MappingNode || i%2 == 1 {
			count += countValues(child)
		}
	}
	return count
}

// field is one key of an entry; a nil value means that the entry lacks it.
type field struct {
	key   string
	value *yaml.Node
}

func entryNode(entry *Entry) *yaml.Node {
	node := &yaml.Node{Kind: yaml.MappingNode}
	for _, field := range fieldsOf(entry) {
		if field.value != nil {
			node.Content = append(node.Content, text(field.key), field.value)
		}
	}
	short := len(entry.Scripts)+len(entry.Unfollowed) == 0 && entry.Reason == "" && entry.Expires.IsZero()
	switch {
	case short && entry.List() != 0 && !entry.Destructive && !entry.Inherited:
		return text(entry.Rule)
	case short && (entry.List() != 0 || entry.Section == Rules || entry.Section == Settings && len(entry.Value) < 60):
		node.Style = yaml.FlowStyle
	}
	return node
}

func fieldsOf(entry *Entry) []field {
	var scripts, unfollowed, accept, expires *yaml.Node
	guard := mark(entry.Guard, "true")
	if len(entry.Scripts) > 0 {
		scripts = &yaml.Node{Kind: yaml.MappingNode}
		for _, script := range entry.Scripts {
			scripts.Content = append(scripts.Content, text(script.Path), text(script.Digest))
		}
	}
	if len(entry.Unfollowed) > 0 {
		unfollowed = &yaml.Node{Kind: yaml.SequenceNode, Content: collect.Map(entry.Unfollowed, text)}
	}
	if len(entry.Accept) > 0 {
		accept = &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle, Content: collect.Map(entry.Accept, text)}
	}
	if !entry.Expires.IsZero() {
		expires = &yaml.Node{Kind: yaml.ScalarNode, Value: entry.Expires.Format(time.DateOnly)}
	}

	var fields []field
	switch rule := entry.Ordered; entry.Section {
	case Allow, Ask, Deny:
		fields = []field{{"rule", text(entry.Rule)}}
	case Rules:
		fields = []field{{"agent", optional(rule.Agent)}, {"tool", text(rule.Tool)}, {"pattern", text(rule.Pattern)}, {"action", text(rule.Action.String())}, {"options", optional(rule.Options)}}
	case Settings:
		fields = []field{{"key", text(entry.Key)}, {"value", jsonValue(entry.Value)}, {"guard", guard}}
	case Hooks:
		fields = []field{{"event", text(entry.Event)}, {"matcher", optional(entry.Matcher)}, {"run", optional(entry.Run)}, {"guard", guard}, {"digest", text(entry.Digest)}}
	case Servers:
		fields = []field{{"name", text(entry.Name)}, {"run", optional(entry.Run)}, {"digest", text(entry.Digest)}}
	case Whole:
		fields = []field{{"digest", optional(entry.Digest)}}
	}
	fields = append(fields, field{"tier", mark(entry.Destructive, "4")}, field{"inherited", mark(entry.Inherited, "true")})
	fields = append(fields, field{"scripts", scripts}, field{"unfollowed", unfollowed})
	return append(fields, field{"reason", optional(entry.Reason)}, field{"accept", accept}, field{"expires", expires})
}

// mark returns the value of a key that an entry has only where it applies.
func mark(applies bool, value string) *yaml.Node {
	if !applies {
		return nil
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: value}
}

// text returns a string on one line, where a reviewer sees all of it.
func text(value string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
	if escape.Visible(value) != value || value == "<<" || strings.TrimSpace(value) != value {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

func optional(value string) *yaml.Node {
	if value == "" {
		return nil
	}
	return text(value)
}

func jsonValue(canonical string) *yaml.Node {
	doc, err := document.ParseJSON("", []byte(canonical), document.JSON)
	if err != nil {
		return text(canonical) // Result notices that this does not read back the same
	}
	return fromDocument(doc.Root)
}

func fromDocument(value *document.Node) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: value.Text}
	switch value.Kind {
	case document.String:
		return text(value.Text)
	case document.Array:
		node.Kind, node.Content = yaml.SequenceNode, collect.Map(value.Items, fromDocument)
	case document.Object:
		node.Kind = yaml.MappingNode
		for _, member := range value.Members {
			node.Content = append(node.Content, text(member.Key.Text), fromDocument(member.Value))
		}
	}
	return node
}
