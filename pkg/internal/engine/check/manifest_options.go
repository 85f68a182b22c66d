package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/notation"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// loosenedOptions is the part of manifest-changed that concerns no single agent file.
func loosenedOptions(facts *Facts) []hit {
	now, then := facts.Manifest, facts.Base.Manifest
	var hits []hit
	add := func(span finding.Span, subject, message string, args ...any) {
		hits = append(hits, loosening(span, subject, "this change "+fmt.Sprintf(message, args...)))
	}

	if now.Version < then.Version {
		add(now.Document.KeySpan("version"), "version", "lowers the version from %d to %d, under which the gate covers less", then.Version, now.Version)
	}
	// A file that is no longer extended is one finding, whatever it demanded.
	thenDemands := slices.DeleteFunc(slices.Clone(facts.Base.Demands), func(old manifest.Demands) bool {
		gone := !slices.ContainsFunc(facts.Demands, func(d manifest.Demands) bool { return d.Name == old.Name })
		if gone {
			add(now.Document.KeySpan("extends"), old.Name, "stops extending %s, and so drops its demands", old.Name)
		}
		return gone
	})
	hits = append(hits, droppedDemands(facts, thenDemands)...)
	for _, check := range All() {
		if before, after := levelOf(check, then, thenDemands, false), levelOf(check, now, facts.Demands, false); after < before {
			span := now.Document.KeySpan("checks", check.Name)
			add(span, check.Name, "lowers %s from %s to %s", check.Name, before, cmp.Or(after.String(), "off"))
		}
	}
	for _, glob := range now.Exclude {
		if !slices.ContainsFunc(then.Exclude, func(old manifest.Text) bool { return old.Value == glob.Value }) {
			add(glob.Span, glob.Value, "adds %s to exclude, which hides agent files from the gate", glob.Value)
		}
	}
	for _, entry := range now.Tiers {
		if entry.Tier != tier.Destructive && !slices.ContainsFunc(then.Tiers, func(old manifest.TierEntry) bool { return old.Command == entry.Command && old.Tier <= entry.Tier }) {
			add(entry.Span, entry.Command, "rates %s as tier %d", entry.Command, entry.Tier)
		}
	}
	for _, old := range then.Tiers {
		if old.Tier == tier.Destructive && !slices.ContainsFunc(now.Tiers, func(entry manifest.TierEntry) bool { return entry.Command == old.Command }) {
			add(now.Document.KeySpan("tiers"), old.Command, "stops rating %s as tier 4", old.Command)
		}
	}
	if then.Log.Value != "" && now.Log.Value != then.Log.Value {
		add(cmp.Or(now.Log.Span, document.Start(now.Document.Path)), then.Log.Value, "stops checking the log sample %s", then.Log.Value)
	}
	return hits
}

// droppedDemands is the part of manifest-changed that concerns never, ignored and
// the guards of extended files. before holds the base's that are still extended.
func droppedDemands(facts *Facts, before []manifest.Demands) []hit {
	after := append([]manifest.Demands{{Manifest: facts.Manifest}}, facts.Demands...)
	never := collect.Flat(after, neverRules)
	paths := collect.Flat(after, func(source manifest.Demands) []manifest.Text { return source.Ignored })
	ignored := collect.Set(paths, func(path manifest.Text) string { return path.Value })

	var hits []hit
	for _, old := range append([]manifest.Demands{{Manifest: facts.Base.Manifest}}, before...) {
		if old.Preset || old.Binding {
			continue // the same in both revisions
		}
		source := after[slices.IndexFunc(after, func(d manifest.Demands) bool { return d.Name == old.Name })]
		removed := func(key, value string, gap agent.Gap) {
			found := loosening(source.Document.KeySpan(key), value, "this change removes or weakens "+value+" under "+key)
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
				still := collect.Set(unmet(guards, review.AsRules(other.Entries)), func(gap agent.Gap) int { return gap.Required })
				gaps = collect.Where(gaps, func(gap agent.Gap) bool { return still[gap.Required] })
			}
		}
		for _, gap := range gaps {
			removed(guards[gap.Required].Verdict.String(), guards[gap.Required].Text, gap)
		}
	}
	return hits
}

func neverRules(source manifest.Demands) []agent.Rule {
	return collect.Map(source.Never, func(never agent.Demand) agent.Rule {
		return agent.Rule{Text: never.Text, Verdict: agent.Deny, Span: never.Span}
	})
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
