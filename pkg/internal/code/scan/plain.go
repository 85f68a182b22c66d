package scan

import (
	"bytes"

	"github.com/permgate/permgate/pkg/internal/code/syntax"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// Version 1 of the manifest covers only the loads that are written plainly: a call under its
// usual name, whose arguments are made of strings, lists, variables and the usual path helpers.
// Stored approvals depend on this file and on the tables' guesses, so neither may grow.

const (
	plainCalls = `Path str String fspath abspath realpath normpath resolve absolute join joinpath dirname cwd getcwd get getenv
		URL fileURLToPath pathToFileURL as_posix open read read_text readFileSync compile`
	plainMembers = `url filename dirname dir parent parents pathname href executable execPath
		CLAUDE_PROJECT_DIR CLAUDE_PLUGIN_ROOT CLAUDE_SKILL_DIR`
)

// onlyPlain reports whether values are followed through plain code alone.
func (in *interpreter) onlyPlain() bool { return in.loader != nil && in.loader.Plain }

// isPlain reports whether the value of n is followed in plain code.
func (in *interpreter) isPlain(n *syntax.Node) bool {
	switch n.Kind {
	case syntax.Call:
		return wordlist.Has(plainCalls, n.Kids[0].Text)
	case syntax.Member:
		return wordlist.Has(plainMembers, n.Text)
	case syntax.Index:
		return wordlist.Has("parents environ env", n.Kids[0].Text)
	case syntax.Binary:
		return n.Text == "+" || n.Text == "/"
	case syntax.Block:
		return len(n.Kids) == 1
	case syntax.String, syntax.Template:
		start := bytes.TrimLeft(in.text.Data[min(n.Offset, len(in.text.Data)):], "rfbuRFBU")
		return !bytes.HasPrefix(start, []byte(`"""`)) && !bytes.HasPrefix(start, []byte("'''"))
	case syntax.Element, syntax.Object, syntax.Class:
		return false
	}
	return true
}

// namesOnly forgets all of v but the library's names, which later calls are looked up by.
func namesOnly(v value) value {
	return v.each(func(t term) value {
		if t.kind == namedTerm && t.text == hole {
			return value{t}
		}
		return unknown()
	})
}

// assignPlainly keeps a value only where the statement is of the form name = value.
func (in *interpreter) assignPlainly(n *syntax.Node, v value, s *scope) {
	target, source, declare := n.Kids[0], n.Kids[1], n.Kind == syntax.Declare
	if source.Kind == syntax.Binary && source.Kids[0] == target { // +=
		return
	}
	if target.Kind != syntax.Name || declare && in.language == Python {
		v = namesOnly(v)
	}
	in.assign(target, v, s, declare)
}
