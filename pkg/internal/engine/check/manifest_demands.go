package check

import (
	"slices"
	"time"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/notation"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// droppedDemands is the part of manifest-changed that concerns the demands of the manifest
// and of the files that it extends. before holds the base's that are still extended.
func droppedDemands(facts *Facts, before []manifest.Demands) []hit {
	after := append([]manifest.Demands{{Manifest: facts.Manifest}}, facts.Demands...)
	var hits []hit
	for _, old := range append([]manifest.Demands{{Manifest: facts.Base.Manifest}}, before...) {
		if old.Preset || old.Binding {
			continue // the same in both revisions
		}
		source := after[slices.IndexFunc(after, func(d manifest.Demands) bool { return d.Name == old.Name })]
		c := demandChange{now: facts.Now, old: old, after: after, removed: func(key, value string, example agent.Call) {
			found := loosening(source.Document.KeySpan(key), value, "this change removes or weakens "+value+" under "+key)
			found.Example = example.Example()
			hits = append(hits, found)
		}}
		c.never()
		c.lists()
		c.limits()
		if old.Name != "" { // the manifest's own guards are compared file by file
			c.guards(source)
		}
	}
	return hits
}

// demandChange holds one file's earlier demands against all of today's.
type demandChange struct {
	now     time.Time
	old     manifest.Demands
	after   []manifest.Demands
	removed func(key, value string, example agent.Call)
}

// isAsSoon reports whether a demand is enforced no later than it was.
func (c demandChange) isAsSoon(from, was time.Time) bool {
	return !from.After(was) || !from.After(c.now)
}

func (c demandChange) anyHas(keeps func(manifest.Demands) bool) bool {
	return slices.ContainsFunc(c.after, keeps)
}

func (c demandChange) never() {
	type strength struct {
		from  time.Time
		warns bool
	}
	strengthOf := func(never agent.Demand) strength { return strength{never.From, never.WarnsIfIndirect} }
	asRule := func(never agent.Demand) agent.Rule {
		return agent.Rule{Text: never.Text, Verdict: agent.Deny, Span: never.Span}
	}
	all := collect.Flat(c.after, func(source manifest.Demands) []agent.Demand { return source.Never })
	groups := collect.Groups(c.old.Never, strengthOf)
	for _, was := range collect.Unique(collect.Map(c.old.Never, strengthOf)) {
		held := collect.Where(all, func(never agent.Demand) bool {
			return c.isAsSoon(never.From, was.from) && (was.warns || !never.WarnsIfIndirect)
		})
		for _, gap := range unmet(collect.Map(groups[was], asRule), collect.Map(held, asRule)) {
			c.removed("never", groups[was][gap.Required].Text, gap.Example)
		}
	}
}

func (c demandChange) guards(source manifest.Demands) {
	guards := review.AsRules(c.old.Entries)
	fromOf := func(entry *manifest.Entry) time.Time { return entry.Demand.From }
	for _, was := range collect.Unique(collect.Map(c.old.Entries, fromOf)) {
		gapsIn := func(held manifest.Demands) []agent.Gap {
			return unmet(guards, review.AsRules(collect.Where(held.Entries, func(entry *manifest.Entry) bool { return c.isAsSoon(fromOf(entry), was) })))
		}
		gaps := collect.Where(gapsIn(source), func(gap agent.Gap) bool { return fromOf(c.old.Entries[gap.Required]).Equal(was) })
		for _, other := range c.after[1:] {
			if len(gaps) > 0 && other.Name != source.Name && !other.Binding {
				still := collect.Set(gapsIn(other), func(gap agent.Gap) int { return gap.Required })
				gaps = collect.Where(gaps, func(gap agent.Gap) bool { return still[gap.Required] })
			}
		}
		for _, gap := range gaps {
			c.removed(guards[gap.Required].Verdict.String(), guards[gap.Required].Text, gap.Example)
		}
	}
}

// lists compares the demands that are kept only as they are written.
func (c demandChange) lists() {
	for _, old := range c.old.Ignored {
		keeps := func(path manifest.IgnoredPath) bool {
			return (path.Value == old.Value || path.Value == old.Value+"/") && c.isAsSoon(path.From, old.From)
		}
		if !c.anyHas(func(source manifest.Demands) bool { return slices.ContainsFunc(source.Ignored, keeps) }) {
			c.removed("ignored", old.Value, agent.Call{})
		}
	}
	for _, old := range c.old.Expect {
		keeps := func(e manifest.Expectation) bool {
			return e.Call.Value == old.Call.Value && e.Verdict == old.Verdict && e.Agent == old.Agent && e.File == old.File && c.isAsSoon(e.From, old.From)
		}
		if !c.anyHas(func(source manifest.Demands) bool { return slices.ContainsFunc(source.Expect, keeps) }) {
			c.removed("expect", old.Call.Value, agent.Call{})
		}
	}
	for _, old := range c.old.Settings {
		keeps := func(s manifest.RequiredSetting) bool {
			return s.Agent == old.Agent && s.Key == old.Key && s.Value == old.Value && c.isAsSoon(s.From, old.From)
		}
		if !c.anyHas(func(source manifest.Demands) bool { return slices.ContainsFunc(source.Settings, keeps) }) {
			c.removed("settings", old.Key, agent.Call{})
		}
	}
}

// limits compares only and approvals.
func (c demandChange) limits() {
	for _, kind := range agent.OriginKinds {
		was, wasLimited := c.old.Only.Globs[kind]
		if wasLimited && !c.anyHas(func(source manifest.Demands) bool {
			globs, isLimited := source.Only.Globs[kind]
			isNew := func(glob string) bool { return !slices.Contains(was, glob) }
			return isLimited && !slices.ContainsFunc(globs, isNew) && c.isAsSoon(source.Only.From, c.old.Only.From)
		}) {
			c.removed("only", string(kind), agent.Call{})
		}
	}
	was := c.old.Approvals
	if was != (manifest.Approvals{}) && !c.anyHas(func(source manifest.Demands) bool {
		now := source.Approvals
		isAsShort := was.LongestDays == 0 || now.LongestDays > 0 && now.LongestDays <= was.LongestDays
		return isAsShort && (now.NeedsReason || !was.NeedsReason) && (now.NeedsExpiry || !was.NeedsExpiry) && c.isAsSoon(now.From, was.From)
	}) {
		c.removed("approvals", "what an approval needs", agent.Call{})
	}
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
