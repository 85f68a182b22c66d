// Package mcp reads the MCP servers of any client: what each runs, what it can
// reach, and what is risky about it.
package mcp

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// Descriptor stands for the files that hold nothing but MCP servers, whichever client loads them.
var Descriptor = &agent.Descriptor{
	Name: "mcp", Reader: Reader{},
	Recognise: func(file agent.Loose) string {
		if root := file.JSON(); root.Get("mcpServers") != nil && len(root.Members) == 1 {
			return ".mcp.json"
		}
		return ""
	},
}

// Reader reads the files that hold nothing but MCP servers.
type Reader struct{}

// Owns implements agent.Reader.
func (Reader) Owns(name string) bool {
	_, _, ok := Locate(name)
	return ok
}

// Read implements agent.Reader.
func (Reader) Read(source agent.Source, paths []string) []*agent.File {
	files := make([]*agent.File, len(paths))
	for i, name := range paths {
		file := &agent.File{Path: name, Main: true}
		file.Agent, file.Dir, _ = Locate(name)
		files[i] = file
		dialect := document.JSONC
		if source.Agents.Named(file.Agent).Servers.Strict {
			dialect = document.JSON
		}
		if data, err := source.Files.Read(name); err == nil && dialect.Comments && Blank(data) {
			continue
		}
		if root := source.LoadJSON(file, dialect, "the servers in it cannot be checked"); root != nil {
			rest := AddFile(source, file, root)
			file.ReportSecrets(rest)
			addRest(file, rest)
		}
	}
	return files
}

// Blank reports whether data holds only white space and comments, which editors take for an empty object.
func Blank(data []byte) bool {
	doc, err := document.ParseJSON("", append(slices.Clip(data), "\n0"...), document.JSONC)
	return err == nil && doc.Root.Start > len(data)
}

// AddFile adds the servers that root holds in any client's shape, and returns an object of its other members.
func AddFile(source agent.Source, file *agent.File, root *document.Node) *document.Node {
	servers := newReading(source, file, path.Dir(file.Path))
	bare, rest := &document.Node{Kind: document.Object}, &document.Node{Kind: document.Object}
	for _, member := range root.LiveFields() {
		switch key, value := member.Key.Text, member.Value; {
		case slices.Contains([]string{"mcpServers", "servers", "context_servers", "mcp_servers", "mcp.servers"}, key):
			servers.addAll(value)
		case key == "mcp" && value.Get("servers") != nil && !looksLikeServer(value.Get("servers")):
			servers.addAll(value.Get("servers"))
			if others := without(value, "servers", "inputs"); len(others.Members) > 0 {
				rest.Members = append(rest.Members, document.Member{Key: member.Key, Value: others})
			}
		case key == "mcp" && slices.ContainsFunc(value.Fields(), func(m document.Member) bool { return looksLikeServer(m.Value) }):
			servers.addAll(value)
		case looksLikeServer(value): // a plugin's file has no wrapper
			bare.Members = append(bare.Members, member)
		default:
			rest.Members = append(rest.Members, member)
		}
	}
	servers.addAll(bare)
	return rest
}

func looksLikeServer(node *document.Node) bool {
	command := node.Get("command")
	return command.Is(document.String) || command.Is(document.Array) ||
		slices.ContainsFunc(urlKeys[:], func(key string) bool { return node.Get(key).Is(document.String) })
}

// addRest sends to review whatever else an MCP file says, such as VS Code's sandbox.
func addRest(file *agent.File, rest *document.Node) {
	// A server's own digest covers the inputs that it uses.
	rest = without(rest, "$schema", "inputs", "version", "name", "description", "globalShortcut")
	rest.Members = slices.DeleteFunc(rest.Members, isComment)
	if len(rest.Members) == 0 {
		return
	}
	keys := collect.Map(rest.Members, func(member document.Member) string { return secret.Mask(member.Key.Text) })
	file.Items = append(file.Items, agent.Item{
		Identity: agent.Identity{Kind: agent.Content, Digest: digest.Value(rest)},
		Span:     rest.Members[0].Key.Span,
		Grants:   true,
		Effect:   "sets " + phrase.Enumerate(keys) + ", which may change what its servers can do",
	})
}

// isComment recognises the string members with which people annotate strict JSON.
func isComment(member document.Member) bool {
	key := member.Key.Text
	return member.Value.Is(document.String) && (key == "comment" || key != "" && strings.ContainsRune("/_$#", rune(key[0])))
}

func without(object *document.Node, keys ...string) *document.Node {
	return object.Without(func(m document.Member) bool { return slices.Contains(keys, m.Key.Text) })
}
