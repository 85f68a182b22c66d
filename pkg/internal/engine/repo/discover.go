package repo

import (
	"errors"
	"io/fs"
	"path"
	"strings"
)

// agentFolders lists the folders that agents load from.
var agentFolders = [...]struct {
	name, agent string
	// deep marks those in which a link or submodule at any depth may bring grants.
	deep bool
}{
	{".claude", "claude", true}, {".agents", "agents", true}, {".opencode", "opencode", true}, {".pi", "pi", true}, {".codex", "codex", true},
	{".gemini", "gemini", false}, {".cursor", "cursor", false}, {".vscode", "vscode", false}, {".zed", "zed", false},
	{".roo", "roo", false}, {".windsurf", "windsurf", false}, {".cline", "cline", false},
}

type agentFolder struct {
	agent, parent string
	// mayGrant says whether a link or submodule at the path could bring grants.
	mayGrant bool
}

// agentFolderOf finds the outermost agent folder on a path, in any letter case.
func agentFolderOf(name string) (agentFolder, bool) {
	for rest := name; rest != ""; {
		parent := name[:len(name)-len(rest)]
		var part string
		if part, rest, _ = strings.Cut(rest, "/"); !strings.HasPrefix(part, ".") {
			continue
		}
		for _, folder := range agentFolders {
			if strings.EqualFold(part, folder.name) {
				return agentFolder{agent: folder.agent, parent: path.Clean(parent), mayGrant: folder.deep || rest == ""}, true
			}
		}
	}
	return agentFolder{}, false
}

// Found returns the paths of the agent files as a client would reach them, with
// the links and submodules that could hide more.
func (r *Repository) Found() []string {
	if r.found != nil {
		return r.found
	}
	r.found = []string{}
	for _, entry := range r.Files.Paths() {
		if _, inAgentFolder := agentFolderOf(entry); !inAgentFolder {
			if owner(entry) >= 0 && r.present(entry) {
				r.found = append(r.found, entry)
			}
			continue
		}
		for _, name := range r.Files.Under(entry) {
			if owner(name) >= 0 || r.mayHideGrants(name) {
				r.found = append(r.found, name)
			}
		}
	}
	return r.found
}

// present is false for a tracked file that was deleted from the work tree.
func (r *Repository) present(name string) bool {
	_, err := r.Files.Stat(name)
	return !errors.Is(err, fs.ErrNotExist)
}

func (r *Repository) mayHideGrants(name string) bool {
	if _, err := r.Files.Stat(name); err == nil {
		return false
	}
	// Claude Code keeps its own checkouts of the repository here.
	if strings.Contains("/"+name, "/.claude/worktrees/") && !r.Files.Tracked(name) {
		return false
	}
	folder, _ := agentFolderOf(name)
	return folder.mayGrant
}
