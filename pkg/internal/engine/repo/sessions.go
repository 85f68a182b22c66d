package repo

import (
	"math"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// read returns the inventory for some keys. A workflow that starts no agent is left out, unless the manifest names it.
func (r *Repository) read(keys []string) []*agent.File {
	files := r.Source().Read(keys)
	var entries map[string][]*manifest.Entry
	if r.Manifest != nil && slices.ContainsFunc(files, func(file *agent.File) bool { return file.Session }) {
		entries = r.Manifest.ByFile()
	}
	files = slices.DeleteFunc(files, func(file *agent.File) bool {
		return file.Session && file.Absent && file.Name == "" && entries[file.Key()] == nil
	})
	sessions := collect.Where(files, func(file *agent.File) bool { return file.Session })
	for _, siblings := range collect.Groups(sessions, func(file *agent.File) string { return agent.Unnumbered(file.Key()) }) {
		renameAsReviewed(siblings, entries)
	}
	slices.SortFunc(files, func(a, b *agent.File) int { return strings.Compare(a.Key(), b.Key()) })
	return files
}

// renameAsReviewed hands out the names of one job's sessions of one agent, so that each meets the entries that are
// most like it. A step may then move or go without its approvals passing to its neighbour.
func renameAsReviewed(siblings []*agent.File, entries map[string][]*manifest.Entry) {
	const most = 50
	if len(siblings) == 1 || len(siblings) > most {
		return
	}
	type pair struct {
		file     *agent.File
		name     string
		distance int
	}
	var pairs []pair
	for _, file := range siblings {
		for _, other := range siblings {
			pairs = append(pairs, pair{file, other.Name, distance(file, entries[other.Key()])})
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return a.distance - b.distance })
	renamed, taken := map[*agent.File]bool{}, map[string]bool{}
	for _, p := range pairs {
		if !renamed[p.file] && !taken[p.name] {
			p.file.Name, renamed[p.file], taken[p.name] = p.name, true, true
		}
	}
}

// distance counts what a session has and the entries lack, and less so what only the entries have.
func distance(file *agent.File, entries []*manifest.Entry) int {
	if file.Absent {
		return math.MaxInt32 // it takes the name that is left
	}
	subjects := slices.Concat(
		collect.Map(file.Rules, func(rule agent.Rule) string { return secret.Mask(rule.Text) }),
		collect.Map(file.Items, func(item agent.Item) string { return item.Subject(file.Key()) }),
	)
	recorded := collect.Set(entries, (*manifest.Entry).Subject)
	shared := len(collect.Where(collect.Unique(subjects), func(subject string) bool { return recorded[subject] }))
	return 2*(len(subjects)-shared) + len(recorded) - shared
}
