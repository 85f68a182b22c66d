package tier

import (
	"os"
	"strings"
	"testing"
)

func TestTheDocumentedEntryWorks(t *testing.T) {
	data, err := os.ReadFile("../../../../docs/reference/tier-catalogue.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(strings.ReplaceAll(string(data), "\r", ""), "# Adding a program")
	_, block, _ := strings.Cut(section, "```yaml\n")
	block, _, _ = strings.Cut(block, "```")
	records := splitEntries("tier-catalogue.md", block)
	if len(records) != 1 {
		t.Fatalf("found %d entries", len(records))
	}
	p, err := records[0].parse("acme")
	if err != nil {
		t.Fatal(err)
	}
	for _, u := range p.uses {
		for _, example := range p.examplesOf(u) {
			if s := p.match(example); s == nil || s.use != u {
				t.Errorf("%q does not meet %q", texts(example.words), u.Reason)
			}
		}
	}
}
