package engine

import (
	"slices"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// unread returns the files that configure an agent, and that nothing reads, watches or excludes.
func unread(r *repo.Repository) []string {
	names := slices.DeleteFunc(r.Source().Unread(), r.Excludes)
	if len(names) == 0 {
		return nil
	}
	known := map[string]bool{}
	note := func(scripts []agent.Script) {
		for _, script := range scripts {
			known[script.Path] = true
		}
	}
	for _, entry := range r.Manifest.Entries {
		note(entry.Scripts)
	}
	for _, file := range r.Inventory {
		// A link that leaves the repository is reviewed as one.
		known[file.Path] = known[file.Path] || !file.Absent
		for _, item := range file.Items {
			note(item.Scripts)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return known[name] })
}

// touchedUnread returns the unread files that a change adds, edits or deletes.
func (b *baseRevision) touchedUnread(head *repo.Repository) []string {
	isGone := func(name string) bool { return head.ScriptDigest(name) == digest.Absent && !head.Excludes(name) }
	names := slices.Concat(unread(head), collect.Where(unread(b.Repository), isGone))
	return collect.Where(names, func(name string) bool { return b.ScriptDigest(name) != head.ScriptDigest(name) })
}

// onlyDigested reports whether a file may hold rules that its approval covers by a digest alone.
// A program's digest does not count: no demand speaks of what code does.
func onlyDigested(r *repo.Repository, file *agent.File) bool {
	if !slices.ContainsFunc(file.Items, func(item agent.Item) bool { return item.Kind == agent.Content }) {
		return false
	}
	_, unreadable := r.Files.Stat(file.Path)
	isModelled := r.Agents.Named(file.Agent).MainFile != ""
	return unreadable != nil || file.Policy != nil || !isModelled
}
