package service

import (
	"fmt"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/output/graph"
	"github.com/permgate/permgate/pkg/internal/skill"
)

// nodeName is the one schema that others refer to, as a graph's nodes hold nodes.
const nodeName = "Node"

// schemaOf describes a type's JSON. Its objects may gain keys in a later release.
func schemaOf[T any]() *jsonschema.Schema {
	return inferSchema[T](map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[[]*graph.Node]():          {Type: "array", Items: &jsonschema.Schema{Ref: "#/components/schemas/" + nodeName}},
		reflect.TypeFor[map[tier.Tier]float64]():  {Type: "object", AdditionalProperties: &jsonschema.Schema{Type: "number"}},
		reflect.TypeFor[*skill.Decision]():        optionalPart[skill.Decision](),
		reflect.TypeFor[*skill.Analysis]():        optionalPart[skill.Analysis](),
		reflect.TypeFor[*permission.Permission](): optionalPart[permission.Permission](),
	})
}

// requestSchema describes a request, which has no keys but its own.
func requestSchema[T any]() *jsonschema.Schema {
	schema := inferSchema[T](map[reflect.Type]*jsonschema.Schema{})
	schema.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	return schema
}

// optionalPart describes a struct that is embedded as a pointer, so that all its keys may be missing.
func optionalPart[T any]() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "object", Properties: inferSchema[T](map[reflect.Type]*jsonschema.Schema{}).Properties}
}

func inferSchema[T any](known map[reflect.Type]*jsonschema.Schema) *jsonschema.Schema {
	addNames(known, finding.Notice, finding.Warning, finding.Error)
	addNames(known, agent.Allow, agent.Ask, agent.Deny)
	addNames(known, permission.Resources()...)
	addNames(known, permission.Levels()...)
	schema, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: known})
	if err != nil {
		panic(err) // the types are fixed, so every test of the service would see it
	}
	loosen(schema)
	return schema
}

// addNames describes a type whose JSON is one of a few names.
func addNames[T any](known map[reflect.Type]*jsonschema.Schema, values ...T) {
	known[reflect.TypeFor[T]()] = &jsonschema.Schema{Type: "string", Enum: collect.Map(values, func(value T) any { return fmt.Sprint(value) })}
}

// loosen lets objects have further keys. It also gives each value one type, which is all that some MCP clients take.
func loosen(schema *jsonschema.Schema) {
	if len(schema.Types) == 2 && schema.Types[0] == "null" {
		schema.Type, schema.Types = schema.Types[1], nil
	}
	if schema.Properties != nil {
		schema.AdditionalProperties = nil
	}
	for _, property := range schema.Properties {
		loosen(property)
	}
	if schema.Items != nil {
		loosen(schema.Items)
	}
}
