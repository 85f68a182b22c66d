package skill

import (
	"fmt"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// Decode reads a permission from an object. A missing path means permission.Any, and
// other keys are left to the caller. The error is a *document.Error.
func Decode(node *document.Node) (permission.Permission, error) {
	if !node.Is(document.Object) {
		return permission.Permission{}, &document.Error{Span: node.Span, Message: fmt.Sprintf("a permission is an object with resource_type, access_level and resource_path, not %s", node.Kind)}
	}
	resource, err := choice(node, "resource_type", permission.Resources())
	if err != nil {
		return permission.Permission{}, err
	}
	level, err := choice(node, "access_level", permission.Levels())
	if err != nil {
		return permission.Permission{}, err
	}
	for _, key := range []string{"resource_path", "justification"} {
		if value := node.Get(key); value != nil && !value.Is(document.String) && !value.Is(document.Null) {
			return permission.Permission{}, &document.Error{Span: value.Span, Message: fmt.Sprintf("%s is %s, not a string", key, value.Kind)}
		}
	}
	p := permission.Permission{Resource: resource, Level: level, Path: strings.TrimSpace(node.Get("resource_path").Str()), Justification: strings.TrimSpace(node.Get("justification").Str())}
	if p.Path == "" {
		p.Path = permission.Any
	}
	return p.Classified(), nil
}

// DecodeList reads the permissions under key, which may be missing.
func DecodeList(parent *document.Node, key string) ([]permission.Permission, error) {
	list := parent.Get(key)
	if list != nil && !list.Is(document.Array) {
		return nil, &document.Error{Span: list.Span, Message: fmt.Sprintf("%s is %s, not a list", key, list.Kind)}
	}
	permissions := []permission.Permission{}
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
