package scan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/syntax"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// passed stands for a word of the script's command line, or for several. It starts
// with a hole, so it is unknown text to all but the code that names a file or a program.
const passed = hole + "\uE001"

// isOpaque reports whether nothing of a text is known.
func isOpaque(text string) bool { return strings.Trim(text, passed) == "" && text != "" }

// anonymous forgets which unknown parts of a text the caller passes.
func anonymous(text string) string { return strings.ReplaceAll(text, passed, hole) }

// arePassed reports whether all of a shell's parameters come from its command line.
func arePassed(parameters value) bool { return only(parameters.elements()) == passed }

// commandLineOf returns the library's list of the script's own arguments, if name is that.
func (in *interpreter) commandLineOf(name string) (value, bool) {
	if _, listed := in.library.CommandLine[name]; !listed || !in.hasCaller() {
		return nil, false
	}
	return value{{kind: namedTerm, name: name, text: passed, self: hole}}, true
}

// hasCaller is false for code that other code starts, and so gives its arguments to.
func (in *interpreter) hasCaller() bool { return in.findsAccesses() && in.where.depth == 0 }

// isPassed reports whether t is words of the command line, as they are.
func (in *interpreter) isPassed(t term) bool {
	_, whole := in.library.CommandLine[t.name]
	return t.text == passed && (t.kind == textTerm || whole)
}

// passedAt returns an item or a slice of the command line. The first items name the script itself.
func (in *interpreter) passedAt(words, key term) value {
	if position, err := strconv.Atoi(key.text); err == nil && position < in.library.CommandLine[words.name] {
		return unknown()
	}
	return text(passed)
}

// passedMethod follows the methods that pick words of the command line, and those of a parser of options.
func (in *interpreter) passedMethod(receiver term, name string, args arguments, n *syntax.Node) (_ value, handled bool) {
	switch {
	case !in.hasCaller():
	case in.isPassed(receiver) && wordlist.Has("slice splice shift pop at filter find", name):
		in.escape(args.at(0), n, 0)
		return text(passed), true
	case in.isPassed(receiver) && wordlist.Has("forEach map", name) && len(args.at(0)) == 1 && args.at(0)[0].kind == functionTerm:
		return list(in.enter(args.at(0)[0].composite, arguments{positional: []value{text(passed)}, open: true})), true
	case in.isPassed(receiver) && name == "replace" && strings.HasPrefix(only(args.at(1)), "."): // another extension
		return text(passed + only(args.at(1))), true
	case in.language != Python:
	case name == "add_argument":
		in.addOption(args)
	case name == "set_defaults":
		for _, keyword := range args.keywords {
			in.options.set(keyword.name, in.options.fields[keyword.name].or(keyword.value))
		}
		return nil, true
	case wordlist.Has("parse_args parse_intermixed_args", name) && parsesCommandLine(args):
		return value{in.options}, true
	case name == "parse_known_args" && parsesCommandLine(args):
		return list(value{in.options}, text(passed)), true
	}
	return nil, false
}

// parsesCommandLine is false where the code itself gives a parser the words.
func parsesCommandLine(args arguments) bool {
	return len(args.keywords) == 0 && !slices.ContainsFunc(args.at(0), func(t term) bool { return !isOpaque(t.text) || t.composite != nil })
}

// addOption gives the options that argparse returns a field: what the caller passes, or else the default.
func (in *interpreter) addOption(args arguments) {
	name, _ := args.keyword("dest")
	if name == nil {
		long := slices.IndexFunc(args.positional, func(flag value) bool { return strings.HasPrefix(only(flag), "--") })
		name = args.at(max(long, 0))
	}
	field := strings.ReplaceAll(strings.TrimLeft(only(name), "-"), "-", "_")

	given := text(passed)
	switch convert, _ := args.keyword("type"); {
	case convert == nil || len(convert) == 1 && convert[0].name == "str":
	case len(convert) == 1 && convert[0].name == "pathlib.Path":
		given = given.typed(pathType)
	default:
		given = unknown()
	}
	if action, _ := args.keyword("action"); action != nil && !wordlist.Has("store append extend", only(action)) {
		given = unknown()
	}
	for _, keyword := range args.keywords {
		if keyword.name == "default" || keyword.name == "const" {
			given = given.or(withoutNumbers(keyword.value))
		}
	}
	in.options.set(field, in.options.fields[field].or(given))
}
