package document

import (
	"gopkg.in/yaml.v3"

	"github.com/permgate/permgate/policies"
)

// Embedded decodes one of the tables in policies. Tests load each, so a failure is a broken build.
func Embedded[T any](name string) *T {
	var table T
	file, err := policies.Files.Open(name)
	if err == nil {
		decoder := yaml.NewDecoder(file)
		decoder.KnownFields(true)
		err = decoder.Decode(&table)
	}
	if err != nil {
		panic("embedded " + name + ": " + err.Error())
	}
	return &table
}
