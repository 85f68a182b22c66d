package review

import (
	"cmp"
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// Compare holds files against m, which may be nil, and against what presets and policies demand.
func Compare(files []*agent.File, m *manifest.Manifest, demands []manifest.Demands, digests ScriptDigest) *Ledger {
	ledger := &Ledger{manifest: m, digests: digests, byPath: make(map[string]*File, len(files))}
	var entries map[string][]*manifest.Entry
	if m != nil {
		entries = m.ByFile()
	}
	ledger.reviewed = orderedIn(entries)
	for _, source := range files {
		file := &File{File: source, Entries: entries[source.Path]}
		file.compare(demands, digests, ledger.reviewed)
		ledger.Files, ledger.byPath[file.Path] = append(ledger.Files, file), file
	}
	return ledger
}

func (f *File) compare(demands []manifest.Demands, digests ScriptDigest, reviewed func(path string) []agent.OrderedRule) {
	if f.Policy != nil {
		f.Assessments, f.Err = f.Policy.Assess()
	}
	f.addRuleRows()
	switch policy := f.Policy.(type) {
	case agent.ListPolicy:
		f.fail(f.compareLists(policy, digests))
		f.setAside(f.entriesIn(manifest.Rules))
	case agent.OrderedPolicy:
		f.fail(f.compareOrdered(policy, reviewed))
		f.setAside(f.entriesIn(manifest.Allow, manifest.Ask, manifest.Deny))
	default:
		f.setAside(f.entriesIn(manifest.Allow, manifest.Ask, manifest.Deny, manifest.Rules))
	}
	f.compareItems(digests)
	if f.GuardsMoot() {
		f.Missing = slices.DeleteFunc(f.Missing, func(missing Missing) bool {
			if missing.Entry.Kind != agent.Hook { // a hook outlives the turn that registers it
				f.Stale = append(f.Stale, missing.Entry)
			}
			return missing.Entry.Kind != agent.Hook
		})
	}
	for i := range demands {
		f.fail(f.meet(&demands[i]))
	}
	if f.Broken {
		f.Stale, f.Missing = nil, nil
	}
}

func (f *File) fail(err error) { f.Err = cmp.Or(f.Err, err) }

func (f *File) entriesIn(sections ...manifest.Section) []*manifest.Entry {
	var entries []*manifest.Entry
	for _, entry := range f.Entries {
		if slices.Contains(sections, entry.Section) {
			entries = append(entries, entry)
		}
	}
	return entries
}

// setAside files entries that nothing live answers to: a guard is missing, and an approval stale.
func (f *File) setAside(entries []*manifest.Entry) {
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
	keys := keyPath(entry.Key)
	if entry.Kind == agent.Hook {
		keys = []string{"hooks", entry.Event}
	}
	if f.Document == nil {
		return document.Start(f.Path)
	}
	return f.Document.KeySpan(keys...)
}

// meet notes the guards that a preset or policy demands and the file lacks.
// A preset's are for the root's settings, and a policy's for every configuration.
func (f *File) meet(demands *manifest.Demands) error {
	before := len(f.Missing)
	var err error
	switch policy := f.Policy.(type) {
	case agent.ListPolicy:
		if f.Path == manifest.MainFile || demands.Binding && f.Path == f.Dir+"/"+manifest.MainFile {
			err = f.addGaps(policy, demands.Entries)
		}
	case agent.OrderedPolicy:
		if demands.Binding && !f.Absent {
			err = f.addBreaches(policy, demands.Entries)
		}
	}
	for i := before; i < len(f.Missing); i++ {
		f.Missing[i].Demands = demands
		if f.Absent && (demands.Preset || demands.Binding) {
			f.Missing[i].Span = cmp.Or(demands.Via, document.Start(f.Path))
		}
	}
	return err
}
