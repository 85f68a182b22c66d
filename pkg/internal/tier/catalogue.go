package tier

import (
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/permgate/permgate/policies"
)

// Catalogue classifies by the embedded data and a repository's own entries. It is safe for concurrent use.
type Catalogue struct {
	custom     map[string]*program
	powerShell bool
}

// Builtin returns the embedded catalogue.
func Builtin() *Catalogue { return &Catalogue{} }

// ForPowerShell returns c reading every command and pattern as PowerShell.
func (c *Catalogue) ForPowerShell() *Catalogue {
	if c.powerShell {
		return c
	}
	return &Catalogue{custom: c.custom, powerShell: true}
}

// record is one top-level entry of a data file, parsed when it is first needed.
type record struct {
	file, names, body string
	once              sync.Once
	parsed            *program
}

// records finds each entry by its unindented first line. Decoding all the YAML
// instead would cost more than a whole check may.
var records = sync.OnceValue(func() map[string]*record {
	index := make(map[string]*record, 2048)
	files, _ := fs.ReadDir(policies.Files, "tiers")
	for _, file := range files {
		data, _ := policies.Files.ReadFile("tiers/" + file.Name())
		for _, r := range splitRecords(file.Name(), string(data)) {
			for name := range strings.SplitSeq(r.names, " ") {
				index[strings.ToLower(name)] = r
			}
		}
	}
	return index
})

// splitRecords cuts a file at its blank lines.
func splitRecords(file, text string) []*record {
	if strings.Contains(text, "\r") { // a Windows checkout
		text = strings.ReplaceAll(text, "\r", "")
	}
	var found []*record
	for block := range strings.SplitSeq(text, "\n\n") {
		for strings.HasPrefix(block, "#") {
			_, block, _ = strings.Cut(block, "\n")
		}
		if names, body, ok := strings.Cut(block, ":\n"); ok {
			found = append(found, &record{file: file, names: names, body: body})
		}
	}
	return found
}

// builtin returns the entry of that lower-case name, or nil. An entry that
// does not parse, which the tests rule out, leaves its commands unclassified.
func builtin(name string) *program {
	r := records()[name]
	if r == nil {
		return nil
	}
	r.once.Do(func() { r.parsed, _ = r.parse() })
	return r.parsed
}

// field is one `key: value` line.
type field struct{ key, value string }

// fields reads the subset of YAML that entries use: one plain scalar a line.
func (r *record) fields() []field {
	fields := make([]field, 0, strings.Count(r.body, "\n")+1)
	for line := range strings.Lines(r.body) {
		line = strings.TrimPrefix(strings.TrimSpace(line), "- ")
		if line != "" && line[0] != '#' {
			key, value, _ := strings.Cut(line, ": ")
			fields = append(fields, field{key, value})
		}
	}
	return fields
}

func (r *record) parse() (*program, error) {
	p := &program{system: strings.HasPrefix(r.file, "system")}
	for _, f := range r.fields() {
		if err := p.add(f); err != nil {
			return nil, fmt.Errorf("%s: %s: %s: %w", r.file, r.names, f.key, err)
		}
	}
	return p, nil
}
