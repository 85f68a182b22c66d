package manifest

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"pgregory.net/rapid"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/policies"
)

// valueNear draws JSON that mostly follows a schema, with a slip here and there.
func valueNear(t *rapid.T, s *schema) string {
	s = s.resolved()
	slips := func() bool { return rapid.IntRange(0, 40).Draw(t, "slip") == 20 }
	if slips() || len(s.Type)+len(s.Enum) == 0 {
		return rapid.SampledFrom([]string{`null`, `true`, `4`, `1.0`, `"4"`, `""`, `" "`, `"x"`, `[]`, `[1]`, `{}`, `{"x":1}`}).Draw(t, "any")
	}
	if len(s.Enum) > 0 {
		return string(rapid.SampledFrom(s.Enum).Draw(t, "choice"))
	}
	switch kind := rapid.SampledFrom(s.Type).Draw(t, "type"); kind {
	case "array":
		return "[" + valueNear(t, s.Items) + "]"
	case "object":
		if other := s.AdditionalProperties.schema; other != nil {
			return `{"x":` + valueNear(t, other) + "}"
		}
		keys := rapid.SliceOfN(rapid.SampledFrom(slices.Sorted(maps.Keys(s.Properties))), 1, 3).Draw(t, "keys")
		if !slips() {
			keys = append(keys, s.Required...)
		}
		member := func(key string) string { return document.Quote(key) + ":" + valueNear(t, s.Properties[key]) }
		members := collect.Map(collect.Unique(keys), member)
		if slips() {
			members = append(members, `"stray":1`)
		}
		return "{" + strings.Join(members, ",") + "}"
	default:
		return map[string]string{"null": "null", "boolean": "true", "string": `"x"`}[kind]
	}
}

func TestValidateAgreesWithAGeneralValidator(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	compiler.LoadURL = func(string) (io.ReadCloser, error) { return policies.Files.Open("manifest.schema.json") }
	for _, name := range []schemaName{manifestSchema, policySchema} {
		general := compiler.MustCompile("permgate:///manifest.schema.json" + string(name))
		outcomes := map[bool]int{}
		rapid.Check(t, func(t *rapid.T) {
			for range 20 {
				data := []byte(valueNear(t, name.schema()))
				doc, err := document.ParseJSON("m.json", data, document.JSON)
				if err != nil {
					t.Fatal(err)
				}
				var plain any
				numbers := json.NewDecoder(bytes.NewReader(data))
				numbers.UseNumber()
				if err := numbers.Decode(&plain); err != nil {
					t.Fatal(err)
				}
				var d decoder
				d.validate(doc.Root, "the file", name.schema())
				want := general.Validate(plain)
				if (want == nil) != (len(d.defects) == 0) {
					t.Fatalf("%s: the defects are %v, want %v", data, d.defects, want)
				}
				outcomes[want == nil]++
			}
		})
		if outcomes[true] == 0 || outcomes[false] == 0 {
			t.Errorf("%s: valid and invalid files were drawn %v times", name, outcomes)
		}
	}
}

func TestAKeywordThatNothingChecksIsRefused(t *testing.T) {
	for _, text := range []string{`{"items": {"maxLength": 1}}`, `{"additionalProperties": {"oneOf": []}}`} {
		if _, err := decodeSchema([]byte(text)); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}
