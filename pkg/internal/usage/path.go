package usage

import (
	"cmp"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/paths"
)

// slashed gives a Windows path forward slashes.
func slashed(path string) string {
	if len(path) > 2 && path[1] == ':' && path[2] == '\\' {
		return strings.ReplaceAll(path, `\`, "/")
	}
	return path
}

// below returns path from folder, if it lies in it.
func below(folder, path string) (string, bool) {
	rest, found := strings.CutPrefix(path, folder)
	if !found || len(folder) < 2 || rest != "" && rest[0] != '/' {
		return "", false
	}
	return cmp.Or(strings.TrimPrefix(rest, "/"), "."), true
}

// portablePath returns a path from the project, or from one of its worktrees, or else from ~.
func portablePath(path, project string) string {
	path = slashed(path)
	if _, inTree, found := strings.Cut(path, "/.claude/worktrees/"); found {
		_, rest, _ := strings.Cut(inTree, "/")
		return cmp.Or(rest, ".")
	}
	start, end := paths.FindHome(path)
	// A session that started in the home folder says nothing about a project.
	if relative, inside := below(project, path); inside && (start != 0 || len(project) > end) {
		return relative
	}
	if start == 0 {
		return "~" + path[end:]
	}
	return path
}
