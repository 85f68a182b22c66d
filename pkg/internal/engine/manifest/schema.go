package manifest

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"github.com/permgate/permgate/policies"
)

// schema is the part of JSON Schema that policies/manifest.schema.json uses. A general validator
// takes a sixth of a small check to start, so the tests hold this one against such a validator.
type schema struct {
	Ref                  string `json:"$ref"`
	Type                 typeNames
	Enum                 []json.RawMessage
	MinLength            int
	Pattern              *regexp.Regexp
	Items                *schema
	Properties           map[string]*schema
	AdditionalProperties otherValues
	Required             []string
	Dependencies         map[string][]string
	Definitions          map[string]*schema

	// These are for editors.
	Dialect            string `json:"$schema"`
	Title, Description string
}

// typeNames lists the types that a value may have. It is empty where any will do.
type typeNames []string

func (t *typeNames) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*t = make(typeNames, 1)
		return json.Unmarshal(data, &(*t)[0])
	}
	return json.Unmarshal(data, (*[]string)(t))
}

// otherValues says what holds for the keys that a schema does not list.
type otherValues struct {
	forbidden bool
	schema    *schema
}

func (o *otherValues) UnmarshalJSON(data []byte) (err error) {
	if o.forbidden = string(data) == "false"; !o.forbidden {
		o.schema, err = decodeSchema(data)
	}
	return err
}

// decodeSchema refuses a keyword that it does not know, as nothing would check it.
func decodeSchema(data []byte) (*schema, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	var decoded schema
	err := decoder.Decode(&decoded)
	return &decoded, err
}

var wholeSchema = sync.OnceValue(func() *schema {
	data, _ := policies.Files.ReadFile("manifest.schema.json") // without it, decoding fails
	whole, err := decodeSchema(data)
	if err != nil {
		panic("embedded manifest.schema.json: " + err.Error())
	}
	return whole
})

// Warm loads the schema, so that a caller can overlap that with other work.
func Warm() { wholeSchema() }

// schemaName is a fragment of the embedded schema.
type schemaName string

const (
	manifestSchema schemaName = "#"
	policySchema   schemaName = "#/definitions/policy"
)

func (name schemaName) schema() *schema {
	if name == manifestSchema {
		return wholeSchema()
	}
	return wholeSchema().Definitions[strings.TrimPrefix(string(name), "#/definitions/")]
}

// resolved follows a reference.
func (s *schema) resolved() *schema {
	if s.Ref == "" {
		return s
	}
	return schemaName(s.Ref).schema().resolved()
}
