package tier

import (
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/internal/lib/paths"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
	"github.com/permgate/permgate/policies"
)

// Catalogue classifies by the embedded data and a repository's own entries. It is safe for concurrent use.
type Catalogue struct {
	custom     map[string]*program
	powerShell bool
	// isFixed says that the commands are given, and no agent chooses them.
	isFixed bool
}

// Builtin returns the embedded catalogue.
func Builtin() *Catalogue { return &Catalogue{} }

// ForPowerShell returns c reading every command and pattern as PowerShell.
func (c *Catalogue) ForPowerShell() *Catalogue { return c.forCode(powerShellCode) }

// entryText is the text of one top-level entry of a data file.
type entryText struct{ file, names, body string }

// lazyEntry is an entry under one of its names, parsed when it is first needed.
type lazyEntry struct {
	*entryText
	once   sync.Once
	parsed *program
}

var entries = sync.OnceValue(readEntries)

// Warm indexes the embedded catalogue, so that a caller can overlap that with other work.
func Warm() {
	entries()
	paths.SecretExamples()
}

// readEntries finds each entry by its unindented first line. Decoding all the YAML
// instead would cost more than a whole check may.
func readEntries() map[string]*lazyEntry {
	index := make(map[string]*lazyEntry, 1600)
	files, _ := fs.ReadDir(policies.Files, "tiers")
	for _, file := range files {
		data, _ := policies.Files.ReadFile("tiers/" + file.Name())
		for _, r := range splitEntries(file.Name(), string(data)) {
			for name := range strings.SplitSeq(r.names, " ") {
				index[strings.ToLower(name)] = &lazyEntry{entryText: r}
			}
		}
	}
	return index
}

// splitEntries cuts a file at its blank lines.
func splitEntries(file, text string) []*entryText {
	text = strings.ReplaceAll(text, "\r", "") // a Windows checkout
	var found []*entryText
	for block := range strings.SplitSeq(text, "\n\n") {
		for strings.HasPrefix(block, "#") {
			_, block, _ = strings.Cut(block, "\n")
		}
		if names, body, ok := strings.Cut(block, ":\n"); ok {
			found = append(found, &entryText{file: file, names: names, body: body})
		}
	}
	return found
}

// builtin returns the entry of that lower-case name, or nil. An entry that
// does not parse, which the tests rule out, leaves its commands unclassified.
func builtin(name string) *program {
	entry := entries()[name]
	if entry == nil {
		return nil
	}
	entry.once.Do(func() { entry.parsed, _ = entry.parse(name) })
	return entry.parsed
}

// field is one `key: value` line.
type field struct{ key, value string }

// isDetail reports whether the field belongs to the line above it.
func (f field) isDetail() bool {
	return wordlist.Has("for eg deny also bundled alone", f.key)
}

// fields reads the subset of YAML that entries use: one plain scalar a line.
func (r *entryText) fields() []field {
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

// parse reads the lines that apply to one of the entry's names.
func (r *entryText) parse(name string) (*program, error) {
	p := &program{system: strings.HasPrefix(r.file, "system")}
	fields := r.fields()
	skipping := false
	for i, f := range fields {
		if !f.isDetail() {
			skipping = i+1 < len(fields) && fields[i+1].key == "for" && !wordlist.Has(fields[i+1].value, name)
		}
		if skipping || f.key == "for" {
			continue
		}
		if err := p.add(f); err != nil {
			return nil, fmt.Errorf("%s: %s: %s: %w", r.file, r.names, f.key, err)
		}
	}
	return p, nil
}
