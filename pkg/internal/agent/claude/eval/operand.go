package eval

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// access is what a command does to a path.
type access struct {
	word
	// reads and writes say which deny rules apply: Read or Edit.
	reads, writes bool
	// changing paths are held to the limits on writes, even where only read, as the source of cp is.
	changing   bool
	redirected bool
}

// Of these programs the client checks every operand as a read. It checks no path of a program that it does not know.
const fileReaders = " base64 cat cd cmp comm diff expand file fmt fold head hexdump ls man md5sum nl numfmt od pr pushd rev sha1sum" +
	" sha256sum sort stat strings tac tail tsort unexpand uniq wc "

// accesses returns the paths that the client finds in c, whose program and arguments are words.
func accesses(c *command, words []word) []access {
	found := slices.Clone(c.redirects)
	add := func(paths []word, how access) {
		for _, how.word = range paths {
			found = append(found, how)
		}
	}
	if len(words) == 0 {
		return found
	}
	switch name, args := words[0].value, words[1:]; name {
	case "mkdir", "rm", "rmdir", "tee", "touch":
		add(slices.DeleteFunc(positional(args, ""), func(w word) bool { return name == "tee" && w.value == "/dev/null" }), access{writes: true, changing: true})
	case "cp", "mv":
		paths := positional(args, "")
		last := max(len(paths)-1, 0)
		add(paths[:last], access{reads: true, writes: name == "mv", changing: true})
		add(paths[last:], access{writes: true, changing: true})
	case "sed":
		edits := !isReadOnlySed(args)
		add(afterPattern(args, ""), access{reads: true, writes: edits, changing: edits})
	default:
		paths := readOperands(name, args)
		if len(paths) == 0 && wordlist.Has(" find ls rg ", name) {
			paths = []word{literal(".")}
		}
		add(paths, access{reads: true})
	}
	return found
}

const grepValued = " -A -B -C -m --after-context --before-context --context --exclude --exclude-dir --include --max-count "

func readOperands(name string, args []word) []word {
	switch name {
	case "cut", "paste", "column":
		return positional(args, " -b -c -d -f -o -s --delimiter ")
	case "grep", "egrep", "fgrep":
		return afterPattern(args, grepValued)
	case "rg":
		return afterPattern(args, grepValued+"-T -g -r -t --glob --max-depth --replace --type --type-not ")
	case "awk", "gawk", "mawk", "nawk":
		return afterPattern(args, " -F -v ")
	case "jq":
		return afterPattern(slices.DeleteFunc(slices.Clone(args), func(w word) bool { return w.value == "-e" }), " --arg --argjson --indent ")
	case "find":
		return findOperands(args)
	case "git":
		if len(args) > 0 && args[0].value == "diff" {
			return positional(args[1:], " -G -S ")
		}
		if len(args) > 0 && args[0].value == "grep" {
			return afterPattern(args[1:], grepValued)
		}
	case "cd":
		if len(args) == 0 {
			return []word{{text: "~", value: "~", home: true}}
		}
	}
	if wordlist.Has(fileReaders, name) {
		return positional(args, "")
	}
	return nil
}

// afterPattern returns the files of a program whose first operand is a pattern, unless -e or -f gives one.
func afterPattern(args []word, valued string) []word {
	files := positional(args, valued+" -e --expression --regexp ")
	if len(files) == 0 || slices.ContainsFunc(args, func(w word) bool { return wordlist.Has(" -e -f --expression --file --regexp ", w.value) }) {
		return files
	}
	return files[1:]
}

func findOperands(args []word) []word {
	var paths []word
	inExpression := false
	for i, arg := range args {
		switch {
		case wordlist.Has(" -H -L -P ", arg.value):
		case strings.HasPrefix(arg.value, "-"):
			inExpression = true
		case !inExpression || wordlist.Has(" -anewer -cnewer -ipath -lname -newer -path -samefile -wholename ", args[i-1].value):
			paths = append(paths, arg)
		}
	}
	return paths
}
