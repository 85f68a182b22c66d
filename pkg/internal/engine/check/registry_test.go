package check

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/policies"
)

func TestTheSchemaKnowsEveryCheck(t *testing.T) {
	var schema struct {
		Definitions struct {
			Checks struct{ Properties map[string]json.RawMessage }
			Accept struct{ Items struct{ Enum []string } }
		}
	}
	data, err := policies.Files.ReadFile("manifest.schema.json")
	if err == nil {
		err = json.Unmarshal(data, &schema)
	}
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, check := range All() {
		names = append(names, check.Name)
	}
	slices.Sort(names)
	if diff := cmp.Diff(names, slices.Sorted(maps.Keys(schema.Definitions.Checks.Properties))); diff != "" {
		t.Errorf("checks: %s", diff)
	}
	unacceptable := []string{"unreviewed-grant", "missing-guard", "invalid-config", ManifestChanged, UnownedManifest, OutdatedManifest, unread, unjustified, "unmet-expectation"}
	if diff := cmp.Diff(names, slices.Sorted(slices.Values(slices.Concat(schema.Definitions.Accept.Items.Enum, unacceptable)))); diff != "" {
		t.Errorf("accept: %s", diff)
	}
}
