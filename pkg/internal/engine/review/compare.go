package review

import (
	"cmp"
	"context"
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/keys"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
)

// Terms is what agent files are held against.
type Terms struct {
	// Manifest is nil where there is none.
	Manifest *manifest.Manifest
	// Demands holds what the manifest extends, then the policy.
	Demands   []manifest.Demands
	Catalogue *tier.Catalogue
}

// Policy returns the demands that come from an organisation's policy.
func (t Terms) Policy() []manifest.Demands {
	return collect.Where(t.Demands, func(d manifest.Demands) bool { return d.Binding })
}

// Tiers returns every custom tier. Where a policy rates a program, the repository can only add to its tier 4.
func (t Terms) Tiers() []manifest.TierEntry {
	var own, binding []manifest.TierEntry
	if t.Manifest != nil {
		own = slices.Clone(t.Manifest.Tiers)
	}
	for _, demands := range t.Demands {
		if demands.Binding {
			binding = append(binding, demands.Tiers...)
		} else {
			own = append(own, demands.Tiers...)
		}
	}
	rated := collect.Set(binding, manifest.TierEntry.Program)
	return append(collect.Where(own, func(entry manifest.TierEntry) bool { return entry.Tier == tier.Destructive || !rated[entry.Program()] }), binding...)
}

// Version returns the manifest's version. Without a manifest, nothing is held back for an older one.
func (t Terms) Version() format.Version {
	if t.Manifest == nil {
		return format.Latest
	}
	return t.Manifest.Version
}

// Compare holds files against terms. Once ctx ends, each remaining file gets its error.
func Compare(ctx context.Context, files []*agent.File, terms Terms, digests ScriptDigest) *Ledger {
	ledger := &Ledger{Terms: terms, digests: digests, byKey: make(map[string]*File, len(files))}
	if terms.Manifest != nil {
		ledger.entries = terms.Manifest.ByFile()
	}
	if ledger.compareAll(ctx, files); terms.Manifest != nil && ledger.followMoves() {
		ledger.compareAll(ctx, files)
	}
	return ledger
}

func (l *Ledger) compareAll(ctx context.Context, files []*agent.File) {
	l.Files, l.ordered = nil, map[string][]agent.OrderedRule{}
	for _, source := range files {
		file := &File{File: l.view(source), Entries: l.entries[source.Key()], Err: ctx.Err()}
		if file.Err == nil {
			l.compare(file)
		}
		l.Files, l.byKey[file.Key()] = append(l.Files, file), file
	}
}

func (l *Ledger) compare(f *File) {
	f.Assessments, f.Err = prove.Assess(f.File, l.Catalogue)
	f.addRuleRows()
	// What is not a list is reviewed in order, which needs no help from its agent. No rule escapes both.
	if lists := f.ListPolicy(); lists != nil {
		f.fail(f.compareLists(lists, l.digests))
		f.addUnmatched(f.EntriesIn(manifest.Rules))
	} else {
		f.fail(f.compareOrdered(l.reviewed))
		f.addUnmatched(f.EntriesIn(manifest.Allow, manifest.Ask, manifest.Deny))
	}
	f.compareItems(l.digests)
	if l.Version() >= format.V2 {
		f.requireUnfollowed()
	}
	if f.GuardsMoot() {
		f.releaseGuards()
	}
	for i := range l.Demands {
		f.fail(f.addDemanded(&l.Demands[i], l.Catalogue))
	}
	if f.Broken {
		f.Stale, f.Missing = nil, nil
	}
	f.markVersions()
	f.deferToDigest()
}

// releaseGuards makes the missing guards stale, but for a skill's hooks: one outlives the turn that registers it.
func (f *File) releaseGuards() {
	var hooks []Missing
	for _, missing := range f.Missing {
		if missing.Entry.Kind == agent.Hook && !f.Session {
			hooks = append(hooks, missing)
		} else {
			f.Stale = append(f.Stale, missing.Entry)
		}
	}
	f.Missing = hooks
}

func (f *File) fail(err error) { f.Err = cmp.Or(f.Err, err) }

// EntriesIn returns the file's entries under those sections.
func (f *File) EntriesIn(sections ...manifest.Section) []*manifest.Entry {
	return collect.Where(f.Entries, func(entry *manifest.Entry) bool { return slices.Contains(sections, entry.Section) })
}

// addUnmatched takes entries that nothing live answers to: a guard is missing, and an approval stale.
func (f *File) addUnmatched(entries []*manifest.Entry) {
	for _, entry := range entries {
		if IsGuard(entry) {
			f.Missing = append(f.Missing, Missing{Entry: entry, Span: f.Anchor(entry)})
		} else {
			f.Stale = append(f.Stale, entry)
		}
	}
}

// IsGuard reports whether an entry stands among the guards.
func IsGuard(entry *manifest.Entry) bool {
	return entry.Guard || entry.List() > agent.Allow || entry.Ordered.Action > agent.Allow
}

// Anchor returns the list that a guard belongs in, or the nearest thing that exists.
func (f *File) Anchor(entry *manifest.Entry) finding.Span {
	if f.Absent && entry.Span.File != "" {
		return entry.Span
	}
	if span, found := f.Lists[cmp.Or(entry.List(), entry.Ordered.Action)]; found && span.Line > 0 {
		return span
	}
	at := keys.ParsePath(entry.Key)
	if entry.Kind == agent.Hook {
		at = []string{"hooks", entry.Event}
	}
	if f.Document == nil {
		return document.Start(f.Path)
	}
	return f.Document.KeySpan(at...)
}

// addDemanded notes the guards that a preset or policy demands and the file lacks.
// A preset's are for the root's settings, and a policy's for every configuration.
func (f *File) addDemanded(demands *manifest.Demands, catalogue *tier.Catalogue) error {
	if f.LeansOnMain || !demands.Binding && f.Key() != manifest.MainFile {
		return nil
	}
	before := len(f.Missing)
	var err error
	if lists := f.ListPolicy(); lists != nil {
		err = f.addGaps(lists, demands.Entries)
	} else if !f.Absent {
		err = f.addBreaches(demands.Entries, catalogue)
	}
	for i := before; i < len(f.Missing); i++ {
		f.Missing[i].Demands = demands
		if f.Absent && (demands.Preset || demands.Binding) {
			f.Missing[i].Span = cmp.Or(demands.Via, document.Start(f.Path))
		}
	}
	return err
}
