// Package copilot reads GitHub Copilot's files in .github: hooks, settings and custom agents. It also knows the rules of its CLI's flags.
package copilot

import (
	"bytes"
	"path"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/keys"
	"github.com/permgate/permgate/pkg/internal/agent/mcp"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/frontmatter"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

const name = "copilot"

// Descriptor is Copilot's CLI and cloud agent. Its terminal rules in VS Code belong to package vscode.
var Descriptor = &agent.Descriptor{Name: name, Reader: Reader{}}

var settingKeys = keys.Embedded("copilot-settings.yml")

// Reader is the agent.Reader for Copilot.
type Reader struct{}

// Owns implements agent.Reader.
func (Reader) Owns(file string) bool {
	_, rest, found := agent.Below(file, ".github")
	if !found {
		return false
	}
	rest = strings.ToLower(rest)
	return wordlist.Has("copilot/settings.json copilot/settings.local.json", rest) ||
		strings.HasPrefix(rest, "hooks/") && path.Ext(rest) == ".json" || path.Dir(rest) == "agents" && path.Ext(rest) == ".md"
}

// Read implements agent.Reader.
func (Reader) Read(source agent.Source, paths []string) []*agent.File {
	return collect.Map(paths, func(at string) *agent.File {
		dir, _, _ := agent.Below(at, ".github")
		file := &agent.File{Path: at, Agent: name, Dir: dir, Since: format.V2}
		r := &keys.Reading{Source: source, File: file, Table: settingKeys()}
		if strings.EqualFold(path.Ext(at), ".md") {
			readCustomAgent(r)
			return file
		}
		file.Main = true
		root := source.LoadJSON(file, document.JSONC, "what it runs cannot be checked")
		// The scripts of hooks keep their data beside them.
		if inHooks := !strings.EqualFold(path.Base(path.Dir(at)), name); !inHooks || root.Get("hooks") != nil || root.Get("disableAllHooks") != nil {
			r.Walk(root)
		}
		return file
	})
}

// readCustomAgent reviews the hooks and servers of an agent's frontmatter. Its list of tools approves no call.
func readCustomAgent(r *keys.Reading) {
	data, ok := r.Source.Load(r.File)
	if !ok {
		return
	}
	matter, err := frontmatter.Parse(r.File.Path, data)
	if err != nil {
		r.File.Reject(err, "")
		return
	}
	if r.File.Document = matter.Document.Keep(); matter.Document == nil {
		return
	}
	root := matter.Document.Root
	for _, member := range root.Fields() {
		switch key := member.Key.Text; {
		case wordlist.Has("mcp-servers mcpServers", key) && member.Value.IsContainer():
			mcp.AddServers(r.Source, r.File, member.Value)
		case key == "hooks" && member.Value.IsContainer():
			r.Read(keys.Path{key}, member)
		}
	}
	if text := data[root.Start:matter.Body]; len(matter.Unread) > 0 && (bytes.Contains(text, []byte("hooks")) || bytes.Contains(text, []byte("mcp"))) {
		r.File.ReviewWhole(digest.Text(string(text)), "has frontmatter that is not valid YAML and may grant more than it shows")
	}
}
