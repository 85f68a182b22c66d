package permission

import (
	"sync"

	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/paths"
)

type memoryTable struct {
	Memory            paths.Endings
	MemoryWhenChanged paths.Endings `yaml:"memory_when_changed"`
}

var memoryFiles = sync.OnceValue(func() *memoryTable { return document.Embedded[memoryTable]("skill-paths.yml") })

// Classified returns p, as a credential or memory permission where it names such a file.
func (p Permission) Classified() Permission {
	if p.Resource != Filesystem || p.Path == Any || p.Path == Unknown {
		return p
	}
	table, clean := memoryFiles(), CleanPath(p.Path)
	changes := p.Level == Write || p.Level == Delete
	switch {
	case paths.MayBeSecret(clean): // a skill can run in any folder
		p.Resource = Credential
	case table.Memory.Match(clean), changes && table.MemoryWhenChanged.Match(clean):
		p.Resource = Memory
	}
	return p
}
