package skill

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// decoder reads the fields of a document strictly. It keeps the first error, so that its caller looks only once.
type decoder struct{ err error }

func invalid(node *document.Node, format string, args ...any) *document.Error {
	return &document.Error{Span: node.Span, Message: fmt.Sprintf(format, args...)}
}

func (d *decoder) fail(node *document.Node, format string, args ...any) {
	if d.err == nil {
		d.err = invalid(node, format, args...)
	}
}

// parseJSON refuses a repeated key, which two readers might settle differently.
func parseJSON(name string, data []byte) (*document.Node, error) {
	doc, err := document.ParseJSON(name, data, document.JSON)
	if err != nil {
		return nil, err
	}
	if len(doc.Repeated) > 0 {
		return nil, invalid(doc.Repeated[0], "a key is repeated")
	}
	return doc.Root, nil
}

// optional returns nil for null, which then counts as missing.
func optional(node *document.Node) *document.Node {
	if node.Is(document.Null) {
		return nil
	}
	return node
}

// expect requires a value, unless it is missing, to be of a kind.
func (d *decoder) expect(node *document.Node, what string, kind document.Kind) *document.Node {
	if node != nil && node.Kind != kind {
		d.fail(node, "%s is %s, not %s", what, node.Kind, kind)
	}
	return node
}

// keys requires an object with no other keys, so that a misspelt one is not taken for an empty one.
func (d *decoder) keys(object *document.Node, what string, known ...string) {
	for _, member := range d.expect(object, what, document.Object).Fields() {
		if d.err == nil && !slices.Contains(known, member.Key.Text) {
			// Masked first, as a secret that is cut short is no longer known for one.
			d.fail(member.Key, "%s has no key %.40q: use %s", what, secret.Mask(member.Key.Text), strings.Join(known, ", "))
		}
	}
}

func (d *decoder) text(object *document.Node, key string) string {
	return d.expect(object.Get(key), key, document.String).Str()
}

// number returns the number under key, from 0 to most, or nil if there is none.
func (d *decoder) number(object *document.Node, key string, most float64) *float64 {
	node := optional(object.Get(key))
	if node == nil {
		return nil
	}
	number, err := strconv.ParseFloat(node.Text, 64)
	switch {
	case node.Is(document.Number) && err == nil && number >= 0 && number <= most:
		return &number
	case most > 1:
		d.fail(node, "%s must be a number, 0 or more", key)
	default:
		d.fail(node, "%s must be a number from 0 to %g", key, most)
	}
	return nil
}

// permission takes a missing path for permission.Any, and passes over other keys.
func (d *decoder) permission(node *document.Node) permission.Permission {
	if !node.Is(document.Object) {
		d.fail(node, "a permission is an object with resource_type, access_level and resource_path, not %s", node.Kind)
	}
	text := func(key string) string {
		return strings.TrimSpace(d.expect(optional(node.Get(key)), key, document.String).Str())
	}
	return permission.Permission{
		Resource:      choice(d, node, "resource_type", permission.Resources()),
		Level:         choice(d, node, "access_level", permission.Levels()),
		Path:          cmp.Or(text("resource_path"), permission.Any),
		Justification: text("justification"),
	}.Classified()
}

func (d *decoder) permissions(object *document.Node, key string) []permission.Permission {
	return collect.Map(d.expect(object.Get(key), key, document.Array).Elements(), d.permission)
}

func choice[T ~string](d *decoder, object *document.Node, key string, valid []T) T {
	value := object.Get(key)
	chosen := T(strings.ToLower(value.Str()))
	if slices.Contains(valid, chosen) {
		return chosen
	}
	names := collect.Map(valid, func(name T) string { return string(name) })
	if value == nil {
		d.fail(object, "%s is missing: use one of %s", key, strings.Join(names, ", "))
	} else {
		d.fail(value, "%s is not valid: use one of %s", key, strings.Join(names, ", "))
	}
	return ""
}
