// Package permission is the vocabulary of skills: a resource, a level of access
// and a target, and when one such permission takes in another.
package permission

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/paths"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// Resource is a kind of thing that a skill can reach.
type Resource string

// The resources.
const (
	Filesystem  Resource = "filesystem"
	Network     Resource = "network"
	Environment Resource = "environment"
	Process     Resource = "process"
	Credential  Resource = "credential"
	Memory      Resource = "memory"
)

// Resources returns every resource, in the order of reports.
func Resources() []Resource {
	return []Resource{Filesystem, Network, Environment, Process, Credential, Memory}
}

// IsFile reports whether the resource's targets are paths.
func (r Resource) IsFile() bool { return r == Filesystem || r.IsSensitive() }

// IsSensitive reports whether the resource is a credential or a memory file.
func (r Resource) IsSensitive() bool { return r == Credential || r == Memory }

// Level is what is done to a resource.
type Level string

// The levels. None implies another, except on the network.
const (
	Read    Level = "read"
	Write   Level = "write"
	Execute Level = "execute"
	Delete  Level = "delete"
)

// Levels returns every level, in the order of reports.
func Levels() []Level { return []Level{Read, Write, Execute, Delete} }

// Targets with a meaning of their own.
const (
	// Unknown is a target, or the first folder of one, that reading the code does not reveal.
	Unknown = "unknown"
	// Argument starts a path that the caller gives a script on its command line.
	Argument = "{argument}"
	// Any is every target.
	Any = "*"
	// SkillFolder starts a path in the skill's own folder.
	SkillFolder = "{skill}"
	// SkillFolderSpellings are the names that clients give it.
	SkillFolderSpellings = "${CLAUDE_SKILL_DIR} $CLAUDE_SKILL_DIR {baseDir}"
	// Keychain is the system's or another program's store of secrets.
	Keychain = "keychain"
)

// Permission is an access that is declared, requested or made.
type Permission struct {
	Resource Resource `json:"resource_type"`
	Level    Level    `json:"access_level"`
	// Path is a path, a host, a variable's name, or a program or command.
	Path          string `json:"resource_path"`
	Justification string `json:"justification,omitempty"`
}

// Running returns the permission to start a program or command.
func Running(command string) Permission {
	return Permission{Resource: Process, Level: Execute, Path: command}
}

// String masks the path before it quotes it.
func (p Permission) String() string {
	return fmt.Sprintf("%s:%s on '%s'", p.Resource, p.Level, secret.Mask(p.Path))
}

// Resolved reports whether the place of the target is known.
func (p Permission) Resolved() bool {
	return p.Path != Unknown && !strings.HasPrefix(p.Path, Unknown+"/") && !p.FromCaller()
}

// InSkill reports whether the target lies in the skill's own folder.
func (p Permission) InSkill() bool {
	rest, inside := strings.CutPrefix(CleanPath(p.Path), SkillFolder)
	return inside && !strings.HasPrefix(rest, "/..")
}

// FromCaller reports whether the target is a path that the caller passes, or lies in or beside one.
func (p Permission) FromCaller() bool {
	return p.Resource == Filesystem && (p.Path == Argument || strings.HasPrefix(p.Path, Argument+"/"))
}

// Compare orders permissions for reports.
func Compare(a, b Permission) int {
	return cmp.Or(
		cmp.Compare(slices.Index(Resources(), a.Resource), slices.Index(Resources(), b.Resource)),
		cmp.Compare(slices.Index(Levels(), a.Level), slices.Index(Levels(), b.Level)),
		strings.Compare(a.Path, b.Path),
	)
}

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
