package claude

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// shape is the type that the client demands of a value. One of its parts is set.
type shape struct {
	scalars []string
	// element describes a list, and each a map.
	element, each *shape
	fields        []shapeField
	anyOf         []shape
}

type shapeField struct {
	name     string
	required bool
	shape    shape
}

// UnmarshalYAML reads the notation that policies/claude-settings.yml explains.
func (s *shape) UnmarshalYAML(node *yaml.Node) error {
	switch {
	case node.Kind == yaml.ScalarNode:
		s.scalars = strings.Split(node.Value, "|")
		return nil
	case node.Kind == yaml.SequenceNode:
		return node.Content[0].Decode(&s.element)
	case node.Content[0].Value == "each":
		return node.Content[1].Decode(&s.each)
	case node.Content[0].Value == "anyOf":
		return node.Content[1].Decode(&s.anyOf)
	}
	for pair := range slices.Chunk(node.Content, 2) {
		var f shapeField
		f.name, f.required = strings.CutSuffix(pair[0].Value, "!")
		if err := pair[1].Decode(&f.shape); err != nil {
			return err
		}
		s.fields = append(s.fields, f)
	}
	return nil
}

func (s *shape) isSection() bool { return slices.Contains(s.scalars, "section") }

// mistake is a value of the wrong type.
type mistake struct {
	node *document.Node
	// subject names the value, and problem completes a sentence that starts with it.
	subject, problem, fix string
}

// inspection is what checking a value against its shape finds.
type inspection struct {
	mistakes []mistake
	unknown  []strayKey
}

// strayKey is a key that an object's shape does not list.
type strayKey struct {
	at keyPath
	document.Member
}

func (s *shape) inspect(at keyPath, value *document.Node) inspection {
	var found inspection
	s.check(at, value, &found)
	return found
}

func (s *shape) check(at keyPath, value *document.Node, found *inspection) {
	switch {
	case len(found.mistakes) >= maxMistakes:
	case !s.admitsKindOf(value):
		found.mistakes = append(found.mistakes, mistyped(at, value, s.String()))
	case s.element != nil:
		for _, element := range value.Items {
			before := len(found.mistakes)
			if s.element.check(at, element, found); len(found.mistakes) > before && found.mistakes[before].node == element {
				found.mistakes[before].problem = "holds an element that " + found.mistakes[before].problem
			}
		}
	case s.each != nil:
		for _, member := range value.LiveFields() {
			s.each.check(at.With(member.Key.Text), member.Value, found)
		}
	case s.fields != nil:
		s.checkFields(at, value, found)
	case s.anyOf != nil:
		s.anyOf[slices.IndexFunc(s.anyOf, func(choice shape) bool { return choice.admitsKindOf(value) })].check(at, value, found)
	}
}

func (s *shape) checkFields(at keyPath, value *document.Node, found *inspection) {
	for _, f := range s.fields {
		if f.required && value.Get(f.name) == nil {
			found.mistakes = append(found.mistakes, lacking(at, value, f.name))
		}
	}
	for _, member := range value.LiveFields() {
		name := member.Key.Text
		if i := slices.IndexFunc(s.fields, func(f shapeField) bool { return f.name == name }); i >= 0 {
			s.fields[i].shape.check(at.With(name), member.Value, found)
		} else {
			found.unknown = append(found.unknown, strayKey{at.With(name), member})
		}
	}
}

func mistyped(at keyPath, value *document.Node, want string) mistake {
	problem := fmt.Sprintf("is %s, not %s", value.Kind, want)
	if value.Kind == document.String && strings.Contains(want, `"`) || value.Kind == document.Number && strings.Contains(want, "number") {
		problem = "is not " + want
	}
	return mistake{value, at.String(), problem, "make it " + want + ", or remove it"}
}

func lacking(at keyPath, value *document.Node, name string) mistake {
	return mistake{value, at.String(), fmt.Sprintf("has no %q", name), fmt.Sprintf("add %q, or remove it", name)}
}

// admitsKindOf checks a scalar in full, and a list or object by its kind alone.
func (s *shape) admitsKindOf(value *document.Node) bool {
	switch {
	case s.scalars != nil:
		return slices.ContainsFunc(s.scalars, func(name string) bool { return isScalar(name, value) })
	case s.anyOf != nil:
		return slices.ContainsFunc(s.anyOf, func(choice shape) bool { return choice.admitsKindOf(value) })
	case s.element != nil:
		return value.Kind == document.Array
	}
	return value.Kind == document.Object
}

func isScalar(name string, value *document.Node) bool {
	number := math.NaN()
	if value.Kind == document.Number {
		number, _ = strconv.ParseFloat(value.Text, 64)
	}
	whole := number == math.Trunc(number) && math.Abs(number) < 1<<53
	switch name {
	case "any":
		return true
	case "section":
		return value.Kind == document.Object
	case "boolean":
		return value.Kind == document.Bool
	case "string":
		return value.Kind == document.String
	case "text":
		return value.Str() != ""
	case "identifier":
		return rule.IsWord(value.Str(), "_") && value.Text[0] > '9'
	case "prefix":
		return value.Kind == document.String && !strings.Contains(strings.TrimSuffix(value.Text, "*"), "*")
	case "time":
		_, err := time.Parse("15:04", value.Str())
		return err == nil
	case "address":
		address, err := url.Parse(strings.NewReplacer("$", "", "{", "", "}", "", "%", "").Replace(strings.TrimSpace(value.Str())))
		return err == nil && address.Scheme != ""
	case "number":
		return value.Kind == document.Number && !math.IsInf(number, 0)
	case "0":
		return number == 0
	case "positive":
		return number > 0
	case "fraction":
		return number > 0 && number <= 1
	case "integer":
		return whole
	case "count":
		return whole && number > 0
	case "port":
		return whole && number > 0 && number < 1<<16
	}
	return value.Str() == name
}

// String names the type as a message would.
func (s *shape) String() string {
	choices := collect.Map(s.scalars, scalarName)
	for _, choice := range s.anyOf {
		choices = append(choices, choice.String())
	}
	switch {
	case s.element != nil:
		return "a list"
	case s.each != nil || s.fields != nil:
		return "an object"
	case len(choices) < 2:
		return strings.Join(choices, "")
	}
	return strings.Join(choices[:len(choices)-1], ", ") + " or " + choices[len(choices)-1]
}

func scalarName(name string) string {
	names := map[string]string{
		"section": "an object", "boolean": "true or false", "string": "a string", "text": `a string other than ""`,
		"identifier": `a variable name such as "API_TOKEN"`, "time": `a time such as "22:00"`, "address": `a URL such as "https://example.com"`,
		"prefix": `a name with "*" only at its end`, "number": "a number", "0": "0", "positive": "a number above 0", "fraction": "a number above 0 and up to 1",
		"integer": "a whole number", "count": "a whole number above 0", "port": "a port number",
	}
	return cmp.Or(names[name], strconv.Quote(name))
}
