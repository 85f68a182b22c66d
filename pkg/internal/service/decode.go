package service

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// requestName stands for the file of a request's body.
const requestName = "request"

// decode reads a body whose keys are those of a schema. Its error has a line, and quotes no value.
func decode[Request any](body []byte, schema *jsonschema.Schema) (request Request, _ error) {
	doc, err := document.ParseJSON(requestName, body, document.JSON)
	if err != nil {
		return request, err
	}
	if len(doc.Repeated) > 0 {
		return request, invalid(doc.Repeated[0].Span, "a key is repeated")
	}
	if err := checkKeys(doc.Root, schema); err != nil {
		return request, err
	}
	err = json.Unmarshal(body[doc.Root.Start:doc.Root.End], &request)
	if mistyped, found := errors.AsType[*json.UnmarshalTypeError](err); found {
		last := doc.Root.Start + int(mistyped.Offset) - 1
		field := mistyped.Field[strings.LastIndex(mistyped.Field, ".")+1:]
		return request, invalid(doc.Span(last, last), "%s has a value that should be %s", field, kindOf(mistyped.Type))
	}
	return request, err
}

func invalid(at finding.Span, format string, args ...any) error {
	return &document.Error{Span: at, Message: fmt.Sprintf(format, args...)}
}

// checkKeys refuses a misspelt key, which would otherwise be taken for an empty one.
func checkKeys(root *document.Node, schema *jsonschema.Schema) error {
	if !root.Is(document.Object) {
		return invalid(root.Span, "the request is %s, not an object", root.Kind)
	}
	for _, member := range root.Members {
		if schema.Properties[member.Key.Text] == nil {
			// Masked first, as a secret that is cut short is no longer known for one.
			return invalid(member.Key.Span, "the request has no key %.40q: use %s", secret.Mask(member.Key.Text), strings.Join(schema.PropertyOrder, ", "))
		}
	}
	for _, key := range schema.Required {
		if value := root.Get(key); value == nil || value.Is(document.Null) {
			return invalid(root.Span, "%s is missing", key)
		}
	}
	return nil
}

func kindOf(t reflect.Type) document.Kind {
	switch t.Kind() {
	case reflect.String:
		return document.String
	case reflect.Slice:
		return document.Array
	case reflect.Struct, reflect.Map:
		return document.Object
	default:
		return document.Number
	}
}
