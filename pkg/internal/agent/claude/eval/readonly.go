package eval

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// The client runs these unasked with any arguments, once their paths have passed.
const alwaysReadOnly = " basename cal cat cmp column comm cut df diff dirname du echo expand expr false fmt fold free groups head hexdump" +
	" id locale ls nl nproc numfmt od paste pr readlink realpath rev seq sleep stat strings tac tail tr true tsort type uname" +
	" unexpand uptime wc which find "

// And these only as they stand.
const readOnlyLines = "\narch\nclaude --help\nclaude -h\nip addr\nnode --version\nnode -v\npwd\npython --version\npython3 --version\nwhoami\n"

// isReadOnly reports whether c is one of the commands that need no rule. The client keeps
// a list of each program's harmless flags; we list the harmful ones, and so err towards allowing.
func isReadOnly(c *command) bool {
	words := c.words
	for len(words) > 0 && wordlist.Has(" builtin command noglob timeout ", words[0].value) {
		length, usual := harmlessWrapper(words)
		if length <= 0 || !usual {
			return false
		}
		words = words[length:]
	}
	if len(words) == 0 {
		return false
	}
	name, args := words[0].value, words[1:]
	switch {
	case wordlist.Has(alwaysReadOnly, name):
		return true
	case name == "cd":
		return len(args) == 0 || len(args) == 1 && (args[0].value == "-" || !strings.HasPrefix(args[0].value, "-"))
	case name == "printf" || name == "test":
		return len(args) == 0 || args[0].value != "-v"
	case name == "jq":
		return len(args) > 0 && !slices.ContainsFunc(args, namesEnvironment)
	case slices.ContainsFunc(args, func(w word) bool { return strings.Contains(w.value, "$") }):
		return false
	case name == "grep" || name == "egrep" || name == "fgrep":
		return true
	case slices.ContainsFunc(args, func(w word) bool { return w.glob }):
		return false // a file could be named like a flag
	}
	return isReadOnlyForm(name, args) || len(args) < 2 && strings.Contains(readOnlyLines, "\n"+joinValues(words)+"\n")
}

func namesEnvironment(arg word) bool {
	names := strings.FieldsFunc(arg.value, func(r rune) bool { return !rule.IsWord(string(r), "_") })
	return slices.Contains(names, "env") || slices.Contains(names, "ENV")
}

func isReadOnlyForm(name string, args []word) bool {
	switch name {
	case "help", "lsof", "md5sum", "pgrep", "sha1sum", "sha256sum", "tput":
		return true
	case "git":
		return len(args) > 0 && isReadOnlyGit(args[0].value, args[1:])
	case "docker":
		return len(args) > 0 && wordlist.Has(" images inspect logs ps ", args[0].value) && !hasFlag(args, "-H --config --context --host")
	case "sed":
		return isReadOnlySed(args)
	case "xargs":
		inner := positional(args, " -E -L -P -d -n ")
		return !slices.ContainsFunc(args, hasAttachedValue) && (len(inner) == 0 || wordlist.Has(" echo egrep fgrep grep head printf tail wc ", inner[0].value))
	case "uniq":
		return len(positional(args, " -f -s -w ")) == 0
	case "hostname":
		return len(positional(args, "")) == 0 && !hasFlag(args, "-F -b --boot --file")
	case "history":
		return len(args) == 0 || len(args) == 1 && isNumber(args[0].value)
	case "ifconfig":
		return len(args) <= 1
	case "date":
		return !hasFlag(args, "-s -f --set --file") &&
			!slices.ContainsFunc(positional(args, " -d -r --date --reference "), func(w word) bool { return !strings.HasPrefix(w.value, "+") })
	case "ps":
		// Both e and -o can print the environment.
		return !hasFlag(args, "-o") && !slices.ContainsFunc(positional(args, ""), func(w word) bool { return strings.Contains(w.value, "e") })
	}
	harmful, known := harmfulFlags[name]
	return known && !hasFlag(args, harmful)
}

func hasAttachedValue(arg word) bool {
	return len(arg.value) > 2 && hasAnyPrefix(arg.value, "-I", "-n", "-P")
}

// harmfulFlags has the programs that only read, unless they are given one of these.
var harmfulFlags = map[string]string{
	"base64":  "-o --output",
	"fd":      "-X -l -x --exec --exec-batch --list-details",
	"fdfind":  "-X -l -x --exec --exec-batch --list-details",
	"file":    "-C -f -m --compile --files-from --magic-file",
	"man":     "-H -P --html --pager",
	"netstat": "-p",
	"rg":      "-z --files --hostname-bin --pre --pre-glob --search-zip",
	"sort":    "-T -o --compress-program --files0-from --output --temporary-directory",
	"ss":      "-D -F -K --diag --filter --kill",
	"tree":    "-R -o",
}

func isReadOnlyGit(subcommand string, args []word) bool {
	if hasFlag(args, "--ext-diff --output --show-signature --textconv") {
		return false
	}
	operands := positional(args, " -n --contains --format --merged --no-contains --no-merged --points-at --sort ")
	first := ""
	if len(args) > 0 {
		first = args[0].value
	}
	switch subcommand {
	case "blame", "cat-file", "describe", "diff", "for-each-ref", "log", "ls-files", "merge-base", "rev-list", "rev-parse", "shortlog", "show", "status":
		return true
	case "grep":
		return !slices.ContainsFunc(args, func(w word) bool { return hasAnyPrefix(w.value, "-O", "--open-files-in-pager") })
	case "ls-remote":
		return len(operands) == 0 && !hasFlag(args, "-u --upload-pack --exec")
	case "reflog":
		return !wordlist.Has(" delete drop exists expire write ", first)
	case "config":
		return first == "--get"
	case "stash":
		return first == "list" || first == "show"
	case "worktree":
		return first == "list"
	case "remote":
		return len(positional(args, "")) == 0 || first == "show" && hasFlag(args, "-n")
	case "branch", "tag":
		changes := "-C -D -M -c -d -f -m -u --copy --delete --edit-description --force --move --set-upstream-to --unset-upstream"
		return !hasFlag(args, changes) && (len(operands) == 0 || hasFlag(args, "-l --list"))
	}
	return false
}

// isReadOnlySed accepts printing lines by number, and one substitution on standard input.
func isReadOnlySed(args []word) bool {
	operands := positional(args, "")
	switch {
	case len(operands) == 0 || hasFlag(args, "-e -f -i --expression --file --in-place"):
		return false
	case hasFlag(args, "-n --quiet --silent"):
		return !slices.ContainsFunc(strings.Split(operands[0].value, ";"), func(script string) bool {
			return strings.TrimLeft(strings.TrimSpace(script), "0123456789,") != "p"
		})
	}
	return len(operands) == 1 && isSubstitutionScript(operands[0].value)
}

func isSubstitutionScript(script string) bool {
	pieces := strings.Split(strings.ReplaceAll(script, `\/`, ""), "/")
	return len(pieces) == 4 && pieces[0] == "s" && strings.Trim(pieces[3], "gpiImM123456789") == ""
}

// isAcceptedEdit reports whether acceptEdits mode runs c unasked, once its paths have passed.
func isAcceptedEdit(c *command) bool {
	words := stripForAllow(c)
	if len(words) == 0 || c.assignments > 0 {
		return false
	}
	if words[0].value != "sed" {
		return wordlist.Has(" cp mkdir rm rmdir touch ", words[0].value)
	}
	const options = " -E -i -r --in-place --posix --regexp-extended "
	script, _ := collect.First(words[1:], func(arg word) bool { return !wordlist.Has(options, arg.value) })
	return isSubstitutionScript(script.value)
}
