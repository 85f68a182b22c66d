package graph

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/mcp"
	"github.com/permgate/permgate/pkg/internal/agent/opencode"
	"github.com/permgate/permgate/pkg/internal/agent/pi"
	"github.com/permgate/permgate/pkg/internal/agent/registry"
	"github.com/permgate/permgate/pkg/internal/agent/unmodelled"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// Read returns the inventory of one configuration of any client, by its shape. It reads no other file.
func Read(name string, data []byte, catalogue *tier.Catalogue) (*agent.File, error) {
	name = filepath.ToSlash(name)
	// These clients' shapes are alike, or not JSON, so a name that tells them apart comes first.
	known := strings.TrimLeft(path.Clean("/"+name), "/")
	for _, reader := range []agent.Reader{opencode.Reader{}, pi.Reader{}, unmodelled.Reader{}} {
		if reader.Owns(known) && !(mcp.Reader{}).Owns(known) {
			return readAs(reader, known, name, data, catalogue)
		}
	}
	doc, err := document.ParseJSON(name, data, document.JSONC)
	switch {
	case err != nil && (strings.EqualFold(path.Ext(name), ".toml") || strings.Contains(string(data), "[mcp_servers")):
		return readAs(unmodelled.Reader{}, ".codex/config.toml", name, data, catalogue)
	case err != nil:
		return nil, err
	case !doc.Root.Is(document.Object):
		return nil, &document.Error{Span: doc.Root.Span, Message: fmt.Sprintf("the file holds %s, not an object", doc.Root.Kind)}
	case doc.Root.Get("permission") != nil:
		return readAs(opencode.Reader{}, "opencode.jsonc", name, data, catalogue)
	}
	if editors := unmodelled.Descriptors[0].Recognise(agent.Loose{Name: name, Data: data}); editors != "" {
		return readAs(unmodelled.Reader{}, editors, name, data, catalogue)
	}

	root := doc.Root
	file := &agent.File{Path: name, Agent: mcp.AnyClient, Dir: ".", Main: true}
	if client, _, known := mcp.Locate(name); known {
		file.Agent = client
	} else if root.Get("permissions") != nil {
		file.Agent = "claude"
	}
	file.Adopt(doc)
	source := agent.Source{Files: snapshot.FromFiles(nil), Catalogue: catalogue, Agents: registry.All()}
	rest := mcp.AddFile(source, file, root)
	// Claude Code's own ~/.claude.json keeps servers for each project.
	for _, project := range root.Get("projects").Fields() {
		mcp.AddServers(source, file, project.Value.Get("mcpServers"))
	}
	rest.Members = slices.DeleteFunc(rest.Members, func(member document.Member) bool { return member.Key.Text == "projects" })
	file.ReportSecrets(rest)
	for verdict := agent.Allow; verdict <= agent.Deny; verdict++ {
		for _, entry := range root.Get("permissions", verdict.String()).Elements() {
			file.Rules = append(file.Rules, listRule(entry.Str(), verdict, entry.Span))
		}
	}
	if len(file.Rules) > agent.MaxRules {
		return nil, fmt.Errorf("%s exceeds the limit of %d rules", name, agent.MaxRules)
	}
	return file, nil
}

// readAs has a reader take data for a file of its own, and then gives the result its real name.
func readAs(reader agent.Reader, own, name string, data []byte, catalogue *tier.Catalogue) (*agent.File, error) {
	source := agent.Source{Files: snapshot.FromFiles(map[string]string{own: string(data)}), Catalogue: catalogue, Agents: registry.All()}
	file := reader.Read(source, []string{own})[0]
	// The policy finds its rules by the file's path, so it keeps the file as it was read.
	renamed := *file
	renamed.Path, renamed.Dir = name, "."
	renamed.Rules, renamed.Items, renamed.Problems = slices.Clone(file.Rules), slices.Clone(file.Items), slices.Clone(file.Problems)
	var spans []*finding.Span
	for i := range renamed.Rules {
		spans = append(spans, &renamed.Rules[i].Span)
	}
	for i := range renamed.Items {
		spans = append(spans, &renamed.Items[i].Span)
	}
	for i := range renamed.Problems {
		spans = append(spans, &renamed.Problems[i].Span)
	}
	for _, span := range spans {
		span.File = name
	}
	if i := slices.IndexFunc(renamed.Problems, func(p agent.Problem) bool { return p.Kind == agent.Invalid }); file.Broken && i >= 0 {
		return nil, &document.Error{Span: renamed.Problems[i].Span, Message: renamed.Problems[i].Message}
	}
	return &renamed, nil
}
