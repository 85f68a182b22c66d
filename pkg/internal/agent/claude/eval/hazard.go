package eval

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// hazard says why the client lets no wildcard approve a line that holds c, or returns "".
func hazard(c *command) string {
	words, known := stripForChecks(c)
	if !known {
		return "the client does not know the options of " + words[0].value
	}
	for _, w := range c.words {
		if strings.Contains(w.value, "/environ") && strings.Contains(w.value, "/proc/") {
			return "it names the environment of a process"
		}
		if hidesComment(w.value) {
			return "an argument holds a line that starts with #"
		}
	}
	if len(words) == 0 {
		return ""
	}
	name, args := path.Base(words[0].value), words[1:]
	switch {
	case words[0].glob && name != "[" || words[0].unknown || strings.HasPrefix(words[0].value, "-"):
		return "the client cannot tell which program it runs"
	case wordlist.Has(" . alias bind complete coproc emulate enable eval exec hash let mapfile readarray source trap zmodload ", words[0].value):
		return name + " runs code in the shell itself"
	case wordlist.Has(" chrt flock ionice ltrace nsenter script setsid strace taskset unshare watch ", name) && len(args) > 0:
		return name + " runs another command"
	case name == "xargs" && len(args) > 0 && args[0].value == "find":
		return "xargs can give find any option"
	case name == "find" && slices.ContainsFunc(args, isFindAction):
		return "find can write or run commands with these arguments"
	case wordlist.Has(" awk gawk mawk nawk ", name) && (hasFlag(awkOptions(args), "-E -f -i -l --exec --file --include --load") || slices.ContainsFunc(args, runsFromAwk)):
		return "this awk program can run commands"
	case name == "jq" && (hasFlag(args, "-f -L --from-file --library-path --rawfile --slurpfile") || slices.ContainsFunc(args, callsSystem)):
		return "jq reads further files with these arguments"
	}
	return ""
}

func hidesComment(value string) bool {
	return strings.Contains(value, "\n") && strings.Contains(strings.NewReplacer(" ", "", "\t", "").Replace(value), "\n#")
}

func isFindAction(arg word) bool {
	return arg.glob || wordlist.Has(" -delete -exec -execdir -files0-from -fls -fprint -fprint0 -fprintf -ok -okdir -rm ", arg.value)
}

func callsSystem(arg word) bool {
	return strings.Contains(strings.ReplaceAll(arg.value, " ", ""), "system(")
}

// awkOptions leaves out the field separator, which may be any letter.
func awkOptions(args []word) []word {
	return slices.DeleteFunc(slices.Clone(args), func(w word) bool { return hasAnyPrefix(w.value, "-F", "-v") })
}

func runsFromAwk(arg word) bool {
	program := strings.NewReplacer(" ", "", "||", "").Replace(arg.value)
	before, _, piped := strings.Cut(program, `|"`)
	printsToCommand := piped && strings.Contains(before, "print") && strings.Count(before, `"`)%2 == 0
	return printsToCommand || callsSystem(arg) || strings.Contains(program, "|getline")
}

// hasFlag reports whether args hold one of flags, which are separated by spaces.
// A short flag also counts inside a cluster, and a long one with =value.
func hasFlag(args []word, flags string) bool {
	for _, arg := range args {
		if arg.value == "--" {
			return false
		}
		if len(arg.value) < 2 || arg.value[0] != '-' {
			continue
		}
		name, _, _ := strings.Cut(arg.value, "=")
		for flag := range strings.FieldsSeq(flags) {
			if name == flag || len(flag) == 2 && !strings.HasPrefix(name, "--") && strings.Contains(name[1:], flag[1:]) {
				return true
			}
		}
	}
	return false
}

// positional returns the arguments that are neither flags nor values of the flags in valued.
func positional(args []word, valued string) []word {
	var found []word
	for i := 0; i < len(args); i++ {
		switch arg := args[i].value; {
		case arg == "--":
			return append(found, args[i+1:]...)
		case !strings.HasPrefix(arg, "-"):
			found = append(found, args[i])
		case wordlist.Has(valued, arg):
			i++
		}
	}
	return found
}
