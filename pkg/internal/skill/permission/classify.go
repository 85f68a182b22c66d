package permission

import (
	"path"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"github.com/permgate/permgate/policies"
)

// Load decodes one of the embedded skill tables. Tests load each, so a failure is a broken build.
func Load[T any](name string) *T {
	var table T
	file, err := policies.Files.Open(name)
	if err == nil {
		decoder := yaml.NewDecoder(file)
		decoder.KnownFields(true)
		err = decoder.Decode(&table)
	}
	if err != nil {
		panic("embedded " + name + ": " + err.Error())
	}
	return &table
}

// endings is a list of patterns for the end of a path.
type endings []ending

type ending struct {
	segments []string
	folder   bool
}

func (e *endings) UnmarshalText(text []byte) error {
	for pattern := range strings.FieldsSeq(string(text)) {
		pattern, folder := strings.CutSuffix(pattern, "/")
		*e = append(*e, ending{strings.Split(pattern, "/"), folder})
	}
	return nil
}

func (e endings) match(names []string) bool {
	for _, pattern := range e {
		for start := len(names) - len(pattern.segments); start >= 0; start-- {
			if matchSegments(pattern.segments, names[start:]) {
				return true
			}
			if !pattern.folder {
				break
			}
		}
	}
	return false
}

func matchSegments(patterns, names []string) bool {
	for i, pattern := range patterns {
		if matched, _ := path.Match(pattern, names[i]); !matched {
			return false
		}
	}
	return true
}

type pathTable struct {
	Credentials       endings
	NotCredentials    endings `yaml:"not_credentials"`
	Memory            endings
	MemoryWhenChanged endings `yaml:"memory_when_changed"`
}

var sensitivePaths = sync.OnceValue(func() *pathTable { return Load[pathTable]("skill-paths.yml") })

// Classified returns p, as a credential or memory permission where it names such a file.
func (p Permission) Classified() Permission {
	if p.Resource != Filesystem || p.Path == Any || p.Path == Unknown {
		return p
	}
	table, clean := sensitivePaths(), CleanPath(p.Path)
	names, folded := strings.Split(clean, "/"), strings.Split(strings.ToLower(clean), "/")
	switch {
	case table.Credentials.match(folded) && !table.NotCredentials.match(folded):
		p.Resource = Credential
	case table.Memory.match(names), (p.Level == Write || p.Level == Delete) && table.MemoryWhenChanged.match(names):
		p.Resource = Memory
	}
	return p
}
