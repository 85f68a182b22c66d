package manifest

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

var typeOfKind = [...]string{
	document.Null: "null", document.Bool: "boolean", document.Number: "number",
	document.String: "string", document.Array: "array", document.Object: "object",
}

// validate reports in plain words each way in which a value breaks a schema. name is what a message calls the value.
func (d *decoder) validate(node *document.Node, name string, s *schema) {
	s = s.resolved()
	if len(s.Type) > 0 && !slices.Contains(s.Type, typeOfKind[node.Kind]) {
		d.wrongType(node, name, s.Type[0])
		return
	}
	if len(s.Enum) > 0 && !isAmong(node, s.Enum) {
		d.wrongChoice(node, name, s.Enum)
	}
	switch node.Kind {
	case document.String:
		if utf8.RuneCountInString(node.Text) < s.MinLength || s.Pattern != nil && !s.Pattern.MatchString(node.Text) {
			d.fail(node, "%s is empty", name)
		}
	case document.Array:
		if s.Items != nil {
			name = "an entry of " + name
			for _, item := range node.Items {
				d.validate(item, name, s.Items)
			}
		}
	case document.Object:
		d.validateMembers(node, name, s)
	}
}

func isAmong(node *document.Node, choices []json.RawMessage) bool {
	spelled := node.Canonical()
	return slices.ContainsFunc(choices, func(choice json.RawMessage) bool { return string(choice) == spelled })
}

func (d *decoder) validateMembers(object *document.Node, name string, s *schema) {
	hasUnknown := false
	for _, member := range object.Members {
		key := member.Key.Text
		if inner := cmp.Or(s.Properties[key], s.AdditionalProperties.schema); inner != nil {
			d.validate(member.Value, strconv.Quote(key), inner)
		} else if s.AdditionalProperties.forbidden {
			hasUnknown = true
		}
		for _, needed := range s.Dependencies[key] {
			if object.Get(needed) == nil {
				d.fail(member.Key, "%q needs %q beside it", key, needed)
			}
		}
	}
	if hasUnknown {
		d.unknownKeys(object, slices.Sorted(maps.Keys(s.Properties)), s == policySchema.schema())
		return // a misspelt key explains a missing one
	}
	for _, key := range s.Required {
		if object.Get(key) == nil {
			d.fail(object, "%s needs %q", name, key)
		}
	}
}

func (d *decoder) unknownKeys(object *document.Node, known []string, policyRoot bool) {
	for _, member := range object.Members {
		key := member.Key.Text
		switch guess := nearest(key, known); {
		case slices.Contains(known, key):
		case policyRoot && wholeSchema().Properties[key] != nil:
			d.fail(member.Key, "a policy file adds demands and cannot hold %q; it takes %s", key, strings.Join(known, ", "))
		case key == "exceptions":
			d.fail(member.Key, ownException)
		case guess != "":
			d.fail(member.Key, "unknown key %q; did you mean %q?", key, guess)
		case strings.Contains(key, "("):
			d.fail(member.Key, `this rule reads as a key because it holds ": "; put it in quotes`)
		default:
			d.fail(member.Key, "unknown key %q; use one of %s, or upgrade permgate if the key is newer", key, strings.Join(known, ", "))
		}
	}
}

func (d *decoder) wrongType(node *document.Node, name, wanted string) {
	words := map[string]string{"array": "a list", "object": "a mapping", "string": "text", "boolean": "true or false"}[wanted]
	switch {
	case name == `"expires"`, name == `"from"`:
		d.fail(node, "%s is not a date; write it as YYYY-MM-DD", name)
	case wanted == "string" && (node.Kind == document.Number || node.Kind == document.Bool):
		d.fail(node, "%s must be text; put it in quotes", name)
	default:
		d.fail(node, "%s must be %s, not %s", name, words, node.Kind)
	}
}

func (d *decoder) wrongChoice(node *document.Node, name string, allowed []json.RawMessage) {
	choices := collect.Map(allowed, func(choice json.RawMessage) string { return strings.Trim(string(choice), `"`) })
	check, _ := strconv.Unquote(name)
	switch guess := nearest(node.Text, choices); {
	case slices.Equal(choices, []string{"error"}):
		d.fail(node, "%s cannot be lowered: it is always an error", check)
	case slices.Contains(checkNames(), node.Text):
		d.fail(node, "%s cannot be accepted", node.Text)
	case guess == node.Text && node.Kind == document.String:
		d.fail(node, "%s must be a number; remove the quotes", name)
	case guess != "" && node.Kind == document.String:
		d.fail(node, "%s cannot be %q; did you mean %q?", name, node.Text, guess)
	default:
		d.fail(node, "%s must be one of %s", name, strings.Join(choices, ", "))
	}
}

func checkNames() []string {
	return slices.Sorted(maps.Keys(wholeSchema().Properties["checks"].resolved().Properties))
}

// nearest returns the candidate within a few typing slips of word, or "".
func nearest(word string, candidates []string) string {
	best, least := "", min(len(word)/2, 3)+1
	word = strings.ToLower(word[:min(len(word), 64)])
	for _, candidate := range candidates {
		if distance := levenshtein.ComputeDistance(word, candidate); distance < least {
			best, least = candidate, distance
		}
	}
	return best
}

// CheckAccept returns an error unless an entry may accept each of checks.
func CheckAccept(checks []string) error {
	var d decoder
	for _, check := range checks {
		d.validate(document.Plain(check), "the check", wholeSchema().Properties["accept"].resolved().Items)
		if len(d.defects) > 0 {
			return errors.New(d.defects[0].Message)
		}
	}
	return nil
}
