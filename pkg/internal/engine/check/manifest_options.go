package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// loosenedOptions is the part of manifest-changed that concerns no single agent file.
func loosenedOptions(facts *Facts) []hit {
	now, then := facts.Manifest, facts.Base.Manifest
	var hits []hit
	add := func(span finding.Span, subject, format string, args ...any) {
		hits = append(hits, loosening(span, subject, "this change "+fmt.Sprintf(format, args...)))
	}

	// A file that is no longer extended is one finding, whatever it demanded.
	thenDemands := slices.DeleteFunc(slices.Clone(facts.Base.Demands), func(old manifest.Demands) bool {
		gone := !slices.ContainsFunc(facts.Demands, func(d manifest.Demands) bool { return d.Name == old.Name })
		if gone {
			add(now.KeySpan("extends"), old.Name, "stops extending %s, and so drops its demands", old.Name)
		}
		return gone
	})
	hits = append(hits, droppedDemands(facts, thenDemands)...)
	for _, check := range All() {
		if before, after := levelOf(check, then, thenDemands, false), levelOf(check, now, facts.Demands, false); after < before {
			add(cmp.Or(now.Checks[check.Name].Span, now.KeySpan("checks")), check.Name, "lowers %s from %s to %s", check.Name, before, cmp.Or(after.String(), "off"))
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
			add(now.KeySpan("tiers"), old.Command, "stops rating %s as tier 4", old.Command)
		}
	}
	if then.Log.Value != "" && now.Log.Value != then.Log.Value {
		add(cmp.Or(now.Log.Span, document.Start(now.Document.Path)), then.Log.Value, "stops checking the log sample %s", then.Log.Value)
	}
	return hits
}
