package check

import (
	"fmt"
	"slices"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/notation"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/review"
)

// droppedDemands is the part of manifest-changed that concerns never, ignored and
// the guards of extended files. before holds the base's that are still extended.
func droppedDemands(facts *Facts, before []manifest.Demands) []hit {
	after := append([]manifest.Demands{{Manifest: facts.Manifest}}, facts.Demands...)
	var never []agent.Rule
	ignored := map[string]bool{}
	for _, source := range after {
		never = append(never, neverRules(source)...)
		for _, path := range source.Ignored {
			ignored[path.Value] = true
		}
	}

	var hits []hit
	for _, old := range append([]manifest.Demands{{Manifest: facts.Base.Manifest}}, before...) {
		if old.Preset || old.Binding {
			continue // the same in both revisions
		}
		source := after[slices.IndexFunc(after, func(d manifest.Demands) bool { return d.Name == old.Name })]
		removed := func(key, value string, gap agent.Gap) {
			found := loosening(source.KeySpan(key), value, fmt.Sprintf("this change removes or weakens %s under %s", value, key))
			found.Example = gap.Example.Example()
			hits = append(hits, found)
		}
		for _, gap := range unmet(neverRules(old), never) {
			removed("never", old.Never[gap.Required].Text, gap)
		}
		for _, path := range old.Ignored {
			if !ignored[path.Value] && !ignored[path.Value+"/"] {
				removed("ignored", path.Value, agent.Gap{})
			}
		}
		if old.Name == "" {
			continue // its guards are compared file by file
		}
		guards := review.AsRules(old.Entries)
		gaps := unmet(guards, review.AsRules(source.Entries))
		for _, other := range facts.Demands {
			if len(gaps) > 0 && other.Name != old.Name && !other.Binding {
				still := unmet(guards, review.AsRules(other.Entries))
				gaps = slices.DeleteFunc(gaps, func(gap agent.Gap) bool {
					return !slices.ContainsFunc(still, func(g agent.Gap) bool { return g.Required == gap.Required })
				})
			}
		}
		for _, gap := range gaps {
			removed(guards[gap.Required].Verdict.String(), guards[gap.Required].Text, gap)
		}
	}
	return hits
}

func neverRules(source manifest.Demands) []agent.Rule {
	rules := make([]agent.Rule, len(source.Never))
	for i, never := range source.Never {
		rules[i] = agent.Rule{Text: never.Text, Verdict: agent.Deny, Span: never.Span}
	}
	return rules
}

// unmet counts every guard as unmet where the lists are too intricate to compare.
func unmet(required, held []agent.Rule) []agent.Gap {
	gaps, err := notation.Unmet(required, held)
	if err != nil {
		gaps = make([]agent.Gap, len(required))
		for i := range gaps {
			gaps[i].Required = i
		}
	}
	return gaps
}
