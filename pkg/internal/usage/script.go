package usage

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/shell"
)

// rewriteScripts returns line with each script that its commands run or source named from the
// repository's root, so that it is the same from every checkout and worktree.
func (w *Workspace) rewriteScripts(line string, commands []shell.Command, project string) string {
	var out strings.Builder
	done := 0
	for _, command := range commands {
		word, found := scriptWord(command)
		if !found || command.Offset < done {
			continue
		}
		if relative := w.scriptName(word.Value, project); relative != word.Value {
			at := command.Offset + strings.Index(command.Text, word.Text)
			out.WriteString(line[done:at] + shell.Quote(relative))
			done = at + len(word.Text)
		}
	}
	return out.String() + line[done:]
}

func scriptWord(command shell.Command) (shell.Word, bool) {
	at := 0
	switch command.Name() {
	case "source", ".", "bash", "sh", "zsh", "python", "python3", "node":
		at = 1
	}
	if at >= len(command.Words) || !strings.Contains(command.Words[at].Value, "/") || strings.ContainsAny(command.Words[at].Value, "\n;|&") {
		return shell.Word{}, false
	}
	return command.Words[at], strings.Contains(command.Text, command.Words[at].Text)
}

func (w *Workspace) scriptName(script, project string) string {
	if !strings.ContainsAny(script[:1], "/~$.") || strings.HasPrefix(script, "./") && !strings.HasPrefix(script, "./.agent/") {
		return script
	}
	relative, found := w.locateScript(script, project)
	switch {
	case !found:
		return script
	case !strings.Contains(relative, "/"):
		return "./" + relative
	}
	return relative
}

func (w *Workspace) locateScript(script, project string) (string, bool) {
	if at := strings.LastIndex(script, "/.agent/"); at >= 0 {
		return script[at+1:], true
	}
	if script[0] != '/' {
		for _, variable := range []string{"$CLAUDE_PROJECT_DIR/", "${CLAUDE_PROJECT_DIR}/"} {
			if rest, found := strings.CutPrefix(script, variable); found {
				return rest, true
			}
		}
		return "", false
	}
	script = path.Clean(script)
	// The longest ending that the repository holds finds a worktree wherever it is kept.
	// A bare name or a bin/ would also find /usr/bin/test.
	for rest := script[1:]; strings.Contains(rest, "/") && !strings.HasPrefix(rest, "bin/"); _, rest, _ = strings.Cut(rest, "/") {
		if w.Has(rest) && !isSystemPath(script) {
			return rest, true
		}
	}
	for _, folder := range []string{project, filepath.ToSlash(w.Root)} {
		if relative := portablePath(script, folder); relative[0] != '/' && relative[0] != '~' {
			return relative, true
		}
	}
	return "", false
}

func isSystemPath(script string) bool {
	first, _, _ := strings.Cut(script[1:], "/")
	return first == "usr" || first == "etc" || first == "bin" || first == "sbin"
}
