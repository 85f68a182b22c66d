// Package mcpname spells an MCP server's tool as rules and logs do: mcp__server__tool.
package mcpname

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	prefix    = "mcp__"
	separator = "__"
)

// Name is a server's tool. Either part may hold *.
type Name struct {
	Server string
	// Tool is empty in a name for the whole server.
	Tool string
}

// Is reports whether a tool's name is that of an MCP tool.
func Is(text string) bool { return strings.HasPrefix(text, prefix) }

// Parse splits a tool's name, if it is that of an MCP tool.
func Parse(text string) (Name, bool) {
	rest, found := strings.CutPrefix(text, prefix)
	server, tool, _ := strings.Cut(rest, separator)
	return Name{server, tool}, found
}

// String joins the parts as they stand. Without a tool, it is the start of all the server's names.
func (n Name) String() string { return prefix + n.Server + separator + n.Tool }

// Plain returns the configured name of a server or tool as a Name holds it: with _ for each character that it cannot hold.
func Plain(configured string) string {
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-') {
			return r
		}
		return '_'
	}, configured)
}

// Every is the Tool of a rule for a whole server.
const Every = "*"

// ParseRule returns the server and tool that a rule names, if it is a well-formed rule for one.
func ParseRule(rule string) (Name, bool) {
	rule = strings.TrimSpace(rule)
	name, found := Parse(rule)
	switch {
	case !found, name.Server == "", strings.Contains(rule, "("):
		return Name{}, false
	case strings.HasSuffix(rule[len(prefix):], separator+Every):
		// Only this form can name a server whose own name holds the separator.
		return Name{rule[len(prefix) : len(rule)-len(separator+Every)], Every}, true
	case strings.HasSuffix(rule, separator) && name.Tool == "":
		return Name{}, false
	default:
		return Name{name.Server, cmp.Or(name.Tool, Every)}, true
	}
}
