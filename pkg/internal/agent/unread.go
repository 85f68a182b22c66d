package agent

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// unreadTable is policies/unread-files.yml.
type unreadTable struct {
	Extensions, Files, Except []string
	Folders                   map[string][]string
}

var unreadFiles = sync.OnceValue(func() *unreadTable {
	table := document.Embedded[unreadTable]("unread-files.yml")
	config := "*.{" + strings.Join(table.Extensions, ",") + "}"
	for _, patterns := range table.Folders {
		for i := range patterns {
			patterns[i] = strings.ReplaceAll(patterns[i], "CONFIG", config)
		}
	}
	return table
})

// Unread returns the files that configure an agent, and that no reader takes.
func (s Source) Unread() []string {
	table := unreadFiles()
	return collect.Where(s.Files.Paths(), func(name string) bool {
		return table.lists(strings.ToLower(name)) && s.Agents.Owner(name) == nil && s.holds(name)
	})
}

func (t *unreadTable) lists(name string) bool {
	listed := slices.Contains(t.Files, path.Base(name))
	for rest := name; rest != "" && !listed; {
		var folder string
		folder, rest, _ = strings.Cut(rest, "/")
		listed = strings.HasPrefix(folder, ".") && matchesAny(t.Folders[folder], rest)
	}
	return listed && !matchesAny(t.Except, name)
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
}
