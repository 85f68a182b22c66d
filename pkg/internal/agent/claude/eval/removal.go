package eval

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// mostShells bounds how many nested sh -c are opened.
const mostShells = 3

// removesTooMuch recognises the removals that no rule approves: of the root or a
// folder in it, of home, and of the project or a folder above it. For these alone
// the client looks inside sh -c.
func removesTooMuch(words []word, shells int) bool {
	if len(words) == 0 {
		return false
	}
	if wordlist.Has(" rm rmdir ", path.Base(words[0].value)) {
		return slices.ContainsFunc(positional(words[1:], ""), isVital)
	}
	script := shellScript(words)
	return script != "" && shells > 0 && slices.ContainsFunc(readLine(script).commands, func(c *command) bool {
		inner, _ := stripForChecks(c)
		return removesTooMuch(inner, shells-1)
	})
}

func shellScript(words []word) string {
	if words[0].value == "sudo" {
		words, _ = unwrapForGuard(words)
	}
	if len(words) < 3 || !wordlist.Has(" bash dash sh zsh ", path.Base(words[0].value)) || !hasFlag(words[1:2], "-c") {
		return ""
	}
	return words[2].value
}

func isVital(w word) bool {
	if w.value == "*" {
		return true
	}
	stem := strings.TrimSuffix(strings.TrimSuffix(w.value, "/*"), "/")
	if w.unknown {
		// An empty variable before a slash leaves the root.
		return wordlist.Has(" ${HOME} $PWD ${PWD} $(pwd) ", stem) || stem != w.value && strings.HasPrefix(stem, "$") && !strings.Contains(stem, "/")
	}
	if w.value == "" {
		return false
	}
	w.value = stem + "/"
	target := locate(agent.Root, w)
	return agent.Inside(target, agent.Root) || path.Dir(target) == "/" // the project lies in home
}
