// Package agent defines the inventory: what a repository's agent files grant
// and guard, in terms that no longer depend on a file format. Each agent's
// folder below this one reads its files into these types.
package agent

import (
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
)

// MaxRules is the most rules that one agent file may hold.
const MaxRules = 20000

// Source is what a Reader works from.
type Source struct {
	Files     *snapshot.Snapshot
	Catalogue *tier.Catalogue
}

// Reader turns one agent's files into inventory.
type Reader interface {
	// Owns reports, by name alone and in any letter case, whether this reader
	// reads path. A path has one owner: the first reader that claims it.
	Owns(path string) bool
	// Read returns a File for each of paths, which are sorted and owned. A path
	// may be missing from the snapshot, when a manifest or another revision
	// names it; its File is then Absent and its Policy is that of the
	// configuration without it. Bad input becomes a Problem, never an error.
	Read(source Source, paths []string) []*File
}
