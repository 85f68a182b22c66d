package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/review"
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
	nowTiers, thenTiers := facts.Tiers(), review.Terms{Manifest: then, Demands: facts.Base.Demands}.Tiers()
	for _, entry := range nowTiers {
		if entry.Tier != tier.Destructive && !slices.ContainsFunc(thenTiers, func(old manifest.TierEntry) bool { return old.Command == entry.Command && old.Tier <= entry.Tier }) {
			add(entry.Span, entry.Command, "rates %s as tier %d", entry.Command, entry.Tier)
		}
	}
	for _, old := range thenTiers {
		if old.Tier == tier.Destructive && !slices.ContainsFunc(nowTiers, func(entry manifest.TierEntry) bool { return entry.Command == old.Command }) {
			add(now.Document.KeySpan("tiers"), old.Command, "stops rating %s as tier 4", old.Command)
		}
	}
	if then.Log.Value != "" && now.Log.Value != then.Log.Value {
		add(cmp.Or(now.Log.Span, document.Start(now.Document.Path)), then.Log.Value, "stops checking the log sample %s", then.Log.Value)
	}
	return hits
}
