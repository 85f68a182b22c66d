// Package pasted reads what stands in no repository: one configuration of any
// client, and the rules and file roots that a user types beside it.
package pasted

import (
	"fmt"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude"
	"github.com/permgate/permgate/pkg/internal/agent/mcp"
	"github.com/permgate/permgate/pkg/internal/agent/notation"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// Read returns the inventory of one file, under its own name. Its spans name the path at which it was read.
func Read(agents agent.Registry, loose agent.Loose, catalogue *tier.Catalogue) ([]*agent.File, error) {
	at := agents.Recognise(loose)
	// People paste servers and permission lists in any mix, which no one client's reader takes.
	if owner := agents.Owner(at); owner == mcp.Descriptor || owner == claude.Descriptor {
		file, err := readMixed(agent.Source{Files: snapshot.FromFiles(nil), Catalogue: catalogue, Agents: agents}, loose, owner == claude.Descriptor)
		if err != nil {
			return nil, err
		}
		return []*agent.File{file}, nil
	}
	files, err := agents.ReadAlone(loose, at, catalogue)
	for i, file := range files {
		// The policy finds its rules by the file's path, so it keeps the file as it was read.
		renamed := *file
		renamed.Path = loose.Name
		files[i] = &renamed
	}
	return files, err
}

func readMixed(source agent.Source, loose agent.Loose, isClaudes bool) (*agent.File, error) {
	doc, err := document.ParseJSON(loose.Name, loose.Data, document.JSONC)
	if err != nil {
		return nil, err
	}
	root := doc.Root
	if !root.Is(document.Object) {
		return nil, &document.Error{Span: root.Span, Message: fmt.Sprintf("the file holds %s, not an object", root.Kind)}
	}
	file := &agent.File{Path: loose.Name, Agent: mcp.AnyClient, Dir: ".", Main: true}
	isSettings := isClaudes && root.Get("projects") == nil
	if client, _, known := mcp.Locate(loose.Name); known {
		file.Agent = client
	} else if isSettings || root.Get("permissions") != nil {
		file.Agent = claude.Descriptor.Name
	}
	file.Adopt(doc)
	rest := mcp.AddFile(source, file, root)
	// Claude Code's own ~/.claude.json keeps servers for each project.
	for _, project := range root.Get("projects").Fields() {
		mcp.AddServers(source, file, project.Value.Get("mcpServers"))
	}
	rest.Members = slices.DeleteFunc(rest.Members, func(member document.Member) bool { return member.Key.Text == "projects" })
	file.ReportSecrets(rest)
	if isSettings {
		addSettings(source, file, rest)
	}
	for verdict := agent.Allow; verdict <= agent.Deny; verdict++ {
		for _, entry := range root.Get("permissions", verdict.String()).Elements() {
			file.Rules = append(file.Rules, notation.Rule(entry.Str(), verdict, entry.Span))
		}
	}
	if len(file.Rules) > agent.MaxRules {
		return nil, fmt.Errorf("%s exceeds the limit of %d rules", loose.Name, agent.MaxRules)
	}
	file.Policy = notation.Policy(file, file.Rules, source.Catalogue)
	return file, nil
}

// addSettings adds the hooks and settings that Claude Code finds among the keys that are not servers.
// The file may be a user's own, where the client honours more than in a project.
func addSettings(source agent.Source, file *agent.File, others *document.Node) {
	at := claude.Descriptor.MainFile
	source.Files, source.Personal = snapshot.FromFiles(map[string]string{at: string(file.Document.Data)}), true
	settings := source.Read([]string{at})[0]
	if settings.Broken {
		file.Problems = append(file.Problems, collect.Where(settings.Problems, func(p agent.Problem) bool { return p.Kind == agent.Invalid })...)
		return
	}
	for _, item := range settings.Items {
		key, _, _ := strings.Cut(item.Key, ".")
		if holdsServers := file.Document.Root().Get(key) != nil && others.Get(key) == nil; !holdsServers {
			file.Items = append(file.Items, item)
		}
	}
}
