package usage

import (
	"slices"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// Apply returns a settings file with the report's rules at the end of their lists. Every other byte stays.
func (r Report) Apply(path string, settings []byte) ([]byte, error) {
	for i, rules := range [][]string{r.Allow, r.Ask, r.Deny} {
		doc, err := document.ParseJSON(path, settings, document.JSON)
		if err != nil {
			return nil, err
		}
		list := []string{"permissions", (agent.Allow + agent.Verdict(i)).String()}
		held := collect.Map(doc.Root.Get(list...).Elements(), (*document.Node).Str)
		edits, err := doc.Append(list, collect.Where(rules, func(rule string) bool { return !slices.Contains(held, rule) }))
		if err != nil {
			return nil, err
		}
		settings = doc.Apply(edits...)
	}
	return settings, nil
}
