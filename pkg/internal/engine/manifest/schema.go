package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/policies"
)

// schemaName is a fragment of the embedded schema.
type schemaName string

const (
	manifestSchema schemaName = "#"
	policySchema   schemaName = "#/definitions/policy"
)

var schemas = sync.OnceValue(func() map[schemaName]*jsonschema.Schema {
	const address = "permgate:///manifest.schema.json"
	compiler := jsonschema.NewCompiler()
	compiler.LoadURL = func(string) (io.ReadCloser, error) { return policies.Files.Open("manifest.schema.json") }
	// Compiling cannot fail, as the schema is part of the program.
	return map[schemaName]*jsonschema.Schema{
		manifestSchema: compiler.MustCompile(address),
		policySchema:   compiler.MustCompile(address + string(policySchema)),
	}
})

// Warm compiles the schema, so that a caller can overlap that with other work.
func Warm() { schemas() }

func (d *decoder) validate(root *document.Node, against schemaName) {
	err := schemas()[against].Validate(plainValue(root))
	if invalid, found := errors.AsType[*jsonschema.ValidationError](err); found {
		d.explain(invalid, root, against)
	} else if err != nil {
		d.fail(root, "%v", err)
	}
}

// plainValue converts a node to what the validator takes.
func plainValue(node *document.Node) any {
	switch node.Kind {
	case document.Object:
		object := make(map[string]any, len(node.Members))
		for _, member := range node.Members {
			object[member.Key.Text] = plainValue(member.Value)
		}
		return object
	case document.Array:
		return collect.Map(node.Items, plainValue)
	case document.String:
		return node.Text
	case document.Number:
		return json.Number(node.Text)
	case document.Bool:
		return node.IsTrue()
	default:
		return nil
	}
}

// explain turns the validator's innermost errors into a place and plain words.
func (d *decoder) explain(invalid *jsonschema.ValidationError, root *document.Node, against schemaName) {
	for _, cause := range invalid.Causes {
		d.explain(cause, root, against)
	}
	if len(invalid.Causes) > 0 {
		return
	}
	node, name := locate(root, invalid.InstanceLocation)
	schema, keyword := failedKeyword(schemas()[against], invalid.KeywordLocation)
	before := len(d.defects)
	switch keyword {
	case "additionalProperties":
		d.unknownKeys(node, slices.Sorted(maps.Keys(schema.Properties)), against == policySchema && node == root)
	case "required":
		// A misspelt key explains the missing one.
		misspelt := slices.ContainsFunc(node.Members, func(m document.Member) bool { return schema.Properties[m.Key.Text] == nil })
		for _, key := range schema.Required {
			if node.Get(key) == nil && !misspelt {
				d.fail(node, "%s needs %q", name, key)
			}
		}
		return
	case "dependencies":
		for key, needed := range schema.Dependencies {
			if keys, _ := needed.([]string); node.Get(key) != nil && node.Get(keys[0]) == nil {
				d.fail(node.Member(key).Key, "%q needs %q beside it", key, keys[0])
			}
		}
	case "type":
		d.wrongType(node, name, schema.Types[0])
	case "enum":
		d.wrongChoice(node, name, schema.Enum)
	case "minLength", "pattern":
		d.fail(node, "%s is empty", name)
	}
	if len(d.defects) == before {
		d.fail(node, "%s is not valid", name)
	}
}

// locate follows a JSON pointer, and names the value for a message.
func locate(node *document.Node, pointer string) (*document.Node, string) {
	name := "the file"
	for _, part := range strings.Split(pointer, "/")[1:] {
		if unescaped, err := url.PathUnescape(part); err == nil {
			part = unescaped
		}
		part = strings.NewReplacer("~1", "/", "~0", "~").Replace(part)
		if i, err := strconv.Atoi(part); err == nil && i >= 0 && i < len(node.Items) {
			node, name = node.Items[i], "an entry of "+name
		} else if child := node.Get(part); child != nil {
			node, name = child, strconv.Quote(part)
		}
	}
	return node, name
}

// failedKeyword follows a keyword location to the schema that holds the keyword.
func failedKeyword(schema *jsonschema.Schema, location string) (*jsonschema.Schema, string) {
	parts := strings.Split(location, "/")[1:]
	for i := 0; i < len(parts); i++ {
		var next *jsonschema.Schema
		switch parts[i] {
		case "$ref":
			next = schema.Ref
		case "properties":
			i++
			next = schema.Properties[parts[i]]
		case "items":
			next, _ = schema.Items.(*jsonschema.Schema)
		case "additionalProperties":
			next, _ = schema.AdditionalProperties.(*jsonschema.Schema)
		}
		if next == nil {
			return schema, parts[i]
		}
		schema = next
	}
	return schema, ""
}

func (d *decoder) unknownKeys(object *document.Node, known []string, policyRoot bool) {
	for _, member := range object.Members {
		key := member.Key.Text
		switch guess := nearest(key, known); {
		case slices.Contains(known, key):
		case policyRoot && schemas()[manifestSchema].Properties[key] != nil:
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

func (d *decoder) wrongChoice(node *document.Node, name string, allowed []any) {
	choices := collect.Map(allowed, func(choice any) string { return fmt.Sprint(choice) })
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
	return slices.Sorted(maps.Keys(schemas()[manifestSchema].Properties["checks"].Ref.Properties))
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
		item := schemas()[manifestSchema].Properties["accept"].Ref.Items.(*jsonschema.Schema)
		if item.Validate(check) != nil {
			d.wrongChoice(&document.Node{Kind: document.String, Text: check}, "the check", item.Enum)
			return errors.New(d.defects[0].Message)
		}
	}
	return nil
}
