package review

import (
	"maps"
	"slices"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/script"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/format"
)

// settle gives a row its entries, if it has any, and sets its state by their scripts.
// Beside an entry for today's scripts, one for other content is stale and has no say.
func (f *File) settle(row *Row, entries []*manifest.Entry, scripts []agent.Script, digests ScriptDigest) {
	if len(entries) == 0 {
		return
	}
	var current, outdated []*manifest.Entry
	for _, entry := range entries {
		if changed := changedScripts(entry, scripts, digests); len(changed) == 0 {
			current = append(current, entry)
		} else {
			outdated, row.ChangedScripts, row.PendingSince = append(outdated, entry), pathsOf(changed), earliest(changed)
		}
	}
	if len(current) == 0 {
		row.State, row.Entries = Changed, entries
		return
	}
	row.State, row.Entries, row.ChangedScripts, row.PendingSince = Recorded, current, nil, 0
	f.markInUse(current...)
	if current[0].Watches < format.Latest {
		row.Unwatched = pathsOf(differingScripts(current[0], scripts, digests))
	}
	for _, entry := range outdated {
		if IsGuard(entry) && !slices.ContainsFunc(current, IsGuard) {
			row.Entries = append(row.Entries, entry) // prune must leave the guard required
		} else if !slices.Contains(f.Stale, entry) {
			f.Stale = append(f.Stale, entry)
		}
	}
}

// changedScripts lists the differing scripts that the entry's version watches.
func changedScripts(entry *manifest.Entry, running []agent.Script, digests ScriptDigest) []agent.Script {
	isWatched := func(s agent.Script) bool { return s.Since <= entry.Watches }
	return collect.Where(differingScripts(entry, running, digests), isWatched)
}

// differingScripts lists the scripts that run but are not in the entry, and those in it that
// are not as approved. The Since of each is the first version that sees the difference.
func differingScripts(entry *manifest.Entry, running []agent.Script, digests ScriptDigest) []agent.Script {
	live := make(map[string]agent.Script, len(running))
	for _, file := range running {
		live[file.Path] = file
	}
	var differing []agent.Script
	for _, approved := range agent.AsRunning(entry.Scripts, running) {
		now, runs := live[approved.Path]
		if !runs {
			now.Digest = digests(approved.Path)
		}
		delete(live, approved.Path)
		if now.Digest == approved.Digest || now.Digest == digest.Absent && script.IsBytecode(approved.Path) {
			continue
		}
		if digest.Plain(now.Digest) == digest.Plain(approved.Digest) {
			approved.Since = format.V2 // only the note differs
		}
		differing = append(differing, approved)
	}
	return sortedByPath(slices.AppendSeq(differing, maps.Values(live)))
}

func sortedByPath(scripts []agent.Script) []agent.Script {
	slices.SortFunc(scripts, agent.Script.Compare)
	return scripts
}

func pathsOf(scripts []agent.Script) []string {
	return collect.Map(scripts, func(s agent.Script) string { return s.Path })
}

func earliest(scripts []agent.Script) format.Version {
	return slices.Min(collect.Map(scripts, func(s agent.Script) format.Version { return s.Since }))
}

// withOthers returns scripts, sorted, together with those of others that have another path.
func withOthers(scripts, others []agent.Script) []agent.Script {
	return sortedByPath(collect.UniqueBy(slices.Concat(scripts, others), func(s agent.Script) string { return s.Path }))
}

// requireUnfollowed sends an item back to review where its entry hides that it runs something unpinned.
func (f *File) requireUnfollowed() {
	for _, row := range f.Rows {
		if row.Item == nil || !row.Grants || row.State != Recorded {
			continue
		}
		listed := collect.Flat(row.Entries, func(entry *manifest.Entry) []string { return entry.Unfollowed })
		row.Unlisted = collect.Where(row.Item.Unfollowed, func(command string) bool { return !slices.Contains(listed, command) })
		if len(row.Unlisted) > 0 {
			row.State = Changed
		}
	}
}
