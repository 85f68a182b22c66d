package eval

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// pathFindings is what the paths of one command mean for its verdict.
type pathFindings struct {
	// rules are the Read and Edit rules that bear on them.
	rules matches
	// alarm is a reason to ask that not even a rule for all of Bash overrides; doubt is any other.
	alarm, doubt string
	// changes reports that the program itself, not a redirect, writes.
	changes bool
}

// moves describes a line's changes of directory.
type moves struct {
	// count leaves out those that lead to the project itself.
	count int
	// to is where the latest one so far leads.
	to string
}

func isMove(words []word) bool {
	return len(words) > 0 && wordlist.Has(" cd popd pushd ", words[0].value)
}

// staysPut recognises a cd to the project, which the client drops from the line.
func staysPut(words []word) bool {
	return len(words) == 2 && words[0].value == "cd" && !strings.HasPrefix(words[1].text, "~") && locate(agent.Root, words[1]) == agent.Root
}

func locate(from string, w word) string {
	if !w.home && strings.HasPrefix(w.value, "~") {
		return path.Join(from, w.value)
	}
	return agent.Absolute(from, w.value)
}

func (e *Evaluator) checkPaths(c *command, words []word, moved moves) pathFindings {
	var found pathFindings
	for _, a := range accesses(c, words) {
		found.changes = found.changes || a.changing && !a.redirected
		alarm, doubt := e.checkPath(a, moved, &found.rules)
		found.alarm, found.doubt = cmp.Or(found.alarm, alarm), cmp.Or(found.doubt, doubt)
	}
	switch {
	case len(words) == 0 || found.doubt != "":
	case wordlist.Has(" cp mv ", words[0].value) && slices.ContainsFunc(words, func(w word) bool { return strings.HasPrefix(w.value, "-") }):
		found.doubt = "the client does not follow " + words[0].value + " with options"
	case moved.count > 1 && isMove(words):
		found.doubt = "the line changes directory more than once"
	case moved.count > 0 && (words[0].value == "git" || words[0].value == "xargs" && len(words) > 1 && words[1].value == "git"):
		found.doubt = "git may run another repository's hooks after a cd"
	}
	return found
}

// checkPath adds the rules that bear on one path to rules, and returns the reasons to ask about it.
func (e *Evaluator) checkPath(a access, moved moves, rules *matches) (alarm, doubt string) {
	hasGlob := strings.ContainsAny(a.value, "*?[")
	switch {
	case a.changing && (hasGlob || a.unknown):
		return "", "the client cannot tell which files " + a.value + " names"
	case a.unknown || a.value == "/dev/stdin":
		return "", ""
	case hasGlob:
		// Only the folder that a glob starts in is checked.
		a.value = a.value[:strings.LastIndexByte(a.value[:strings.IndexAny(a.value, "*?[")], '/')+1]
	}
	file := locate(agent.Root, a.word)
	permitted := e.notePathRules(a, file, rules)
	if moved.to != "" {
		e.notePathRules(a, locate(moved.to, a.word), rules)
	}
	switch working := e.isWorking(file); {
	case a.changing && isProtected(file):
		return "the client protects " + shorten(file) + ", whatever the rules allow", ""
	case !a.changing && !working && e.config.BlockReadsOutside:
		return shorten(file) + " is outside the working directories, where the settings block reads", ""
	case climbsBack(a.text) || !a.home && strings.Contains(a.value, "$") || a.home && a.value != "~" && !strings.HasPrefix(a.value, "~/"):
		return "", "the client cannot tell which file " + a.text + " names"
	case moved.count > 0 && (a.changing || a.redirected):
		return "", "the client does not follow a write or a redirect after a cd"
	case a.changing && a.redirected && strings.HasPrefix(a.text, "~"):
		return "", "the client asks about every redirect to a path with ~"
	case permitted:
	case !working:
		return "", shorten(file) + " is outside the working directories"
	case a.changing && a.redirected && e.config.Mode != "acceptEdits":
		return "", "it writes " + shorten(file) + ", which no Edit rule allows"
	}
	return "", ""
}

// notePathRules adds the rules for file to rules, and reports whether one allows the access.
// Ask rules do not reach into Bash.
func (e *Evaluator) notePathRules(a access, file string, rules *matches) (permitted bool) {
	note := func(tool string, guards, allows bool) {
		if !guards && !allows {
			return
		}
		for _, r := range e.pathRules(tool, file, false) {
			if r.List == agent.Allow && allows || r.List == agent.Deny && guards {
				*rules = append(*rules, r)
				permitted = permitted || r.List == agent.Allow && !r.Path.Negated
			}
		}
	}
	note("Read", a.reads, !a.changing)
	note("Edit", a.writes, a.changing)
	return permitted
}

// climbsBack finds a .. after a name, which a symbolic link could send anywhere.
func climbsBack(file string) bool {
	named := false
	for name := range strings.SplitSeq(strings.Trim(file, `"'`), "/") {
		if name == ".." && named {
			return true
		}
		named = named || name != ".." && name != "." && name != ""
	}
	return false
}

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
