package permission

import (
	"fmt"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// Decode reads a permission from an object. A missing path means Any, and
// other keys are left to the caller. The error is a *document.Error.
func Decode(node *document.Node) (Permission, error) {
	if !node.Is(document.Object) {
		return Permission{}, &document.Error{Span: node.Span, Message: fmt.Sprintf("a permission is an object with resource_type, access_level and resource_path, not %s", node.Kind)}
	}
	resource, err := choice(node, "resource_type", Resources())
	if err != nil {
		return Permission{}, err
	}
	level, err := choice(node, "access_level", Levels())
	if err != nil {
		return Permission{}, err
	}
	for _, key := range []string{"resource_path", "justification"} {
		if value := node.Get(key); value != nil && !value.Is(document.String) && !value.Is(document.Null) {
			return Permission{}, &document.Error{Span: value.Span, Message: fmt.Sprintf("%s is %s, not a string", key, value.Kind)}
		}
	}
	p := Permission{resource, level, strings.TrimSpace(node.Get("resource_path").Str()), strings.TrimSpace(node.Get("justification").Str())}
	if p.Path == "" {
		p.Path = Any
	}
	return p.Classified(), nil
}

// DecodeList reads the permissions under key, which may be missing.
func DecodeList(parent *document.Node, key string) ([]Permission, error) {
	list := parent.Get(key)
	if list != nil && !list.Is(document.Array) {
		return nil, &document.Error{Span: list.Span, Message: fmt.Sprintf("%s is %s, not a list", key, list.Kind)}
	}
	permissions := []Permission{}
	for _, item := range list.Elements() {
		p, err := Decode(item)
		if err != nil {
			return nil, err
		}
		permissions = append(permissions, p)
	}
	return permissions, nil
}

func choice[T ~string](object *document.Node, key string, valid []T) (T, error) {
	value := object.Get(key)
	if chosen := T(strings.ToLower(value.Str())); slices.Contains(valid, chosen) {
		return chosen, nil
	}
	names := make([]string, len(valid))
	for i, name := range valid {
		names[i] = string(name)
	}
	span, defect := object.Span, "is missing"
	if value != nil {
		span, defect = value.Span, "is not valid"
	}
	return "", &document.Error{Span: span, Message: fmt.Sprintf("%s %s: use one of %s", key, defect, strings.Join(names, ", "))}
}
