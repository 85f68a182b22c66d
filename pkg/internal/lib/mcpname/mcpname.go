// Package mcpname spells an MCP server's tool as rules and logs do: mcp__server__tool.
package mcpname

import "strings"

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

// Server returns a server's configured name as its tools' names hold it.
func Server(configured string) string {
	return strings.NewReplacer(".", "_", " ", "_").Replace(configured)
}
