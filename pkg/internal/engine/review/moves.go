package review

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// An approval follows its grant when a file is renamed, or when the grant moves within its configuration.
// The ledger then holds a copy of the entry under the new file, and the next writer moves it in the manifest.

// followMoves gives the entries that have lost their grant to the files that now hold it, and reports whether there are any.
func (l *Ledger) followMoves() bool {
	// wanting lists, for each grant without an entry, the files that hold it.
	wanting := map[string][]*File{}
	for _, file := range l.Files {
		for _, key := range file.unrecordedGrants() {
			wanting[key] = append(wanting[key], file)
		}
	}
	if len(wanting) == 0 {
		return false
	}
	for _, from := range l.Files {
		if to := l.renameOf(from, wanting); to != nil {
			for _, entry := range from.Entries {
				l.move(entry, from, to)
			}
			continue
		}
		for _, entry := range from.movable() {
			key := grantOf(entry)
			if i := slices.IndexFunc(wanting[key], func(to *File) bool { return mayMove(entry, from, to) }); i >= 0 {
				l.move(entry, from, wanting[key][i])
				wanting[key] = slices.Delete(wanting[key], i, i+1)
			}
		}
	}
	return len(l.moved) > 0
}

// grantOf names an entry's grant in any file.
func grantOf(entry *manifest.Entry) string {
	switch {
	case entry.List() != 0:
		return entry.List().String() + " " + entry.Subject()
	case entry.Section == manifest.Rules:
		return orderedKey(entry.Ordered)
	}
	return itemKey(entry.Identity)
}

// unrecordedGrants names, as grantOf does, the grants that have no entry of their own.
func (f *File) unrecordedGrants() []string {
	rows := collect.Where(f.Rows, func(row *Row) bool { return row.Grants && row.ownEntry() == nil && !f.Broken })
	return collect.Unique(collect.Map(rows, func(row *Row) string {
		if row.Rule != nil && row.Rule.Ordered == nil {
			return row.Rule.Verdict.String() + " " + row.Subject
		}
		return row.Key
	}))
}

// renameOf returns the new file that has all the grants of a deleted one, or no others.
func (l *Ledger) renameOf(from *File, wanting map[string][]*File) (best *File) {
	if !from.Absent || from.Broken {
		return nil
	}
	isGrant := func(entry *manifest.Entry) bool {
		return entry.Digest != "" || entry.Section != manifest.Whole && !IsGuard(entry)
	}
	grants := collect.Unique(collect.Map(collect.Where(from.Entries, isGrant), grantOf))
	holders := collect.Flat(grants, func(key string) []*File { return wanting[key] })
	shares := collect.Groups(holders, func(file *File) *File { return file })
	fewest := 0 // grants in which the two differ
	for _, to := range collect.Unique(holders) {
		if len(l.entries[to.Key()]) > 0 || !actsAlike(from, to) {
			continue
		}
		lost, gained := len(grants)-len(shares[to]), len(to.unrecordedGrants())-len(shares[to])
		if min(lost, gained) == 0 && (best == nil || lost+gained < fewest) {
			if best, fewest = to, lost+gained; fewest == 0 {
				break
			}
		}
	}
	return best
}

// actsAlike reports whether a client gives the same content the same power in either file.
func actsAlike(from, to *File) bool {
	switch {
	case from.Session || to.Session:
		return from.Session && to.Session
	case from.Agent != to.Agent || from.Dir != to.Dir || from.Main != to.Main:
		return false
	}
	// Where every session loads a file, its name matters, unless the client loads a whole folder, such as .codex/rules.
	folder := path.Dir(to.Path)
	return !to.Main || folder == path.Dir(from.Path) && folder != to.Dir && !strings.HasPrefix(path.Base(folder), ".")
}

// movable returns the entries that may follow their grant out of a file that every session loads.
func (f *File) movable() []*manifest.Entry {
	if !f.Main || f.Session || len(f.Stale)+len(f.Missing) == 0 {
		return nil
	}
	// An allow rule must not leave its exception behind.
	hasException := f.ListPolicy() == nil || slices.ContainsFunc(f.EntriesIn(manifest.Allow), f.isNarrowing)
	return collect.Where(slices.Concat(f.Stale, f.Retirable()), func(entry *manifest.Entry) bool {
		return entry.Section == manifest.Allow && !hasException || entry.Kind == agent.Hook || entry.Kind == agent.Server || entry.Kind == agent.Setting && !entry.Guard
	})
}

// mayMove lets a guard move only to where it holds for everyone.
func mayMove(entry *manifest.Entry, from, to *File) bool {
	return to != from && !to.Session && to.Configuration() == from.Configuration() && (!entry.Guard || to.Main && !to.LeansOnMain)
}

func (l *Ledger) move(entry *manifest.Entry, from, to *File) {
	moved := *entry
	moved.File, moved.MovedFrom = to.Key(), entry
	moved.Scripts = sortedByPath(collect.Map(entry.Scripts, func(script agent.Script) agent.Script {
		script.Path = movedScript(script.Path, from, to)
		return script
	}))
	l.entries[from.Key()] = collect.Where(l.entries[from.Key()], func(other *manifest.Entry) bool { return other != entry })
	// A file's own entry stays last.
	isWhole := collect.Groups(append(slices.Clip(l.entries[to.Key()]), &moved), func(other *manifest.Entry) bool { return other.Section == manifest.Whole })
	l.entries[to.Key()], l.moved = slices.Concat(isWhole[false], isWhole[true]), append(l.moved, &moved)
}

// movedScript returns the new path of a script that moved with its file, or else its old one. Its digest must still match.
func movedScript(name string, from, to *File) string {
	moved := to.Path
	if name != from.Path {
		rest, isBeside := strings.CutPrefix(name, path.Dir(from.Path)+"/")
		if moved = path.Join(path.Dir(to.Path), rest); !isBeside {
			return name
		}
	}
	isMoved := func(script agent.Script) bool { return script.Path == moved }
	if from.Absent && slices.ContainsFunc(to.Items, func(item agent.Item) bool { return slices.ContainsFunc(item.Scripts, isMoved) }) {
		return moved
	}
	return name
}

// recordMoves puts each entry that has followed its grant in its new place.
func (r *recorder) recordMoves() {
	for _, entry := range r.moved {
		r.edit.Remove(entry.MovedFrom)
		r.edit.Add(entry, nil)
		r.note(Moved, r.File(entry.File), entry.Subject())
	}
}
