package usage

import (
	"cmp"
	"strings"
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
	start, end := findHome(path)
	// A session that started in the home folder says nothing about a project.
	if relative, inside := below(project, path); inside && (start != 0 || len(project) > end) {
		return relative
	}
	if start == 0 {
		return "~" + path[end:]
	}
	return path
}

// findHome returns the first home folder in text, such as /home/me or C:\Users\me; start is -1 if there is none.
func findHome(text string) (start, end int) {
	for i := range len(text) {
		if text[i] != '/' && text[i] != '\\' {
			continue
		}
		start = i
		if i >= 2 && text[i-1] == ':' && isWordByte(text[i-2]) && (i == 2 || !isWordByte(text[i-3])) {
			start = i - 2 // a drive
		}
		rest := text[i+1:]
		switch {
		case strings.HasPrefix(rest, "Users/"), strings.HasPrefix(rest, `Users\`):
			// WSL and Git Bash put a drive's folder before it, so anything may precede.
			end = i + len("/Users/")
		case start > 0 && (isWordByte(text[start-1]) || text[start-1] == '.' || text[start-1] == '~'):
			continue
		case strings.HasPrefix(rest, "home/"):
			end = i + len("/home/")
		case rest == "root" || strings.HasPrefix(rest, "root/"):
			return start, i + len("/root")
		default:
			continue
		}
		for end < len(text) && text[end] == '\\' {
			end++
		}
		name := end
		for end < len(text) && (isWordByte(text[end]) || strings.IndexByte("._-@", text[end]) >= 0) {
			end++
		}
		if end > name {
			return start, end
		}
	}
	return -1, -1
}

// replaceHomes puts home in place of each home folder in text.
func replaceHomes(text, home string) string {
	var out strings.Builder
	for {
		start, end := findHome(text)
		if start < 0 {
			return out.String() + text
		}
		out.WriteString(text[:start] + home)
		text = text[end:]
	}
}

func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isWordByte(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' || c >= 0x80 }
