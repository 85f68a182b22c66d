// Package cursor reads Cursor's files: the permissions of its CLI and of its editor, hooks, and the set-up of worktrees and cloud agents.
// It follows the documentation, and no recording of the client. Where that leaves a doubt, it takes the reading that allows more.
package cursor

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/digested"
	"github.com/permgate/permgate/pkg/internal/agent/keys"
	"github.com/permgate/permgate/pkg/internal/agent/ranked"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

const (
	name     = "cursor"
	folder   = ".cursor"
	mainFile = folder + "/cli.json"
)

// Descriptor is Cursor.
var Descriptor = &agent.Descriptor{
	Name: name, Reader: Reader{}, Folder: folder, MainFile: mainFile, Tools: toolKinds, Servers: agent.ServerDialect{AssumesHTTP: true},
	Recognise: func(file agent.Loose) string {
		switch {
		case file.RulesName("Shell"):
			return mainFile
		case file.HasKey("terminalAllowlist", "mcpAllowlist"):
			return folder + "/permissions.json"
		}
		return ""
	},
}

var settingKeys = keys.Embedded("cursor-settings.yml")

// Reader is the agent.Reader for Cursor.
type Reader struct{}

// Owns implements agent.Reader.
func (Reader) Owns(file string) bool {
	_, rest, found := agent.Below(file, folder)
	return digested.ClientOf(file) == name || found && wordlist.Has("worktrees.json environment.json", strings.ToLower(rest))
}

// Read implements agent.Reader. Each file of permissions is judged by itself: the CLI's denies do not bind the editor.
func (Reader) Read(source agent.Source, paths []string) []*agent.File {
	return collect.Map(paths, func(at string) *agent.File {
		file, root := open(source, at)
		r := &keys.Reading{Source: source, File: file, Table: settingKeys(), Dirs: []string{path.Dir(at)}}
		r.Walk(root)
		for _, terminal := range root.Get("terminals").Elements() {
			r.AddHook("terminals", nil, terminal, false)
		}
		readRules(r, root)
		switch base := strings.ToLower(path.Base(at)); base {
		case "permissions.json":
			// explain answers for the CLI where that has a file.
			_, err := source.Files.Stat(path.Join(file.Dir, mainFile))
			file.Main = err != nil
			fallthrough
		case "cli.json", "cli-config.json":
			unrestricted := root.Get("approvalMode").Str() == "unrestricted"
			policy := ranked.New(&client{source.Catalogue, unrestricted}, file).Attach(file)
			if unrestricted {
				policy.Lift = ranked.LiftOf(file, "approvalMode")
			}
		}
		return file
	})
}

func open(source agent.Source, at string) (*agent.File, *document.Node) {
	if digested.ClientOf(at) != "" {
		return digested.Open(source, at)
	}
	dir, _, _ := agent.Below(at, folder)
	file := &agent.File{Path: at, Agent: name, Dir: dir, Main: true, Since: format.V2}
	return file, source.LoadJSON(file, document.JSONC, "what it runs cannot be checked")
}

func readRules(r *keys.Reading, root *document.Node) {
	r.File.Lists = map[agent.Verdict]finding.Span{}
	add := func(list document.Member, verdict agent.Verdict, tool string) {
		if list.Key == nil {
			return
		}
		r.File.Lists[verdict] = list.Key.Span
		r.File.ReportSecrets(list.Value)
		for _, entry := range list.Value.Listed() {
			rule := agent.OrderedRule{Tool: tool, Pattern: strings.TrimSpace(entry.Text), Action: verdict}
			if tool == "" {
				inside, closes := strings.CutSuffix(rule.Pattern, ")")
				if rule.Tool, rule.Pattern, _ = strings.Cut(inside, "("); !closes {
					rule.Tool, rule.Pattern = inside, ""
				}
			}
			if entry.IsContainer() {
				rule.Tool, rule.Pattern = entry.Canonical(), ""
			}
			if verdict == agent.Deny && (!list.Value.Is(document.Array) || rule.Pattern == "" || !slices.Contains(toolNames, rule.Tool)) {
				r.Report(agent.DeadRule, entry.Span, rule.String(), "is not a rule that Cursor documents, so it counts as no guard", "write a list of Shell(...), Read(...), Write(...), WebFetch(...) or Mcp(...)")
				continue
			}
			ranked.Add(r.File, rule, entry.Span)
		}
	}
	add(root.Get("permissions").Member("allow"), agent.Allow, "")
	add(root.Get("permissions").Member("deny"), agent.Deny, "")
	add(root.Member("terminalAllowlist"), agent.Allow, shellTool)
	add(root.Member("mcpAllowlist"), agent.Allow, mcpTool)
}

// Session gives file the policy of the CLI as a workflow starts it: the project's rules, with force lifting the prompts if it is not nil.
// It returns a file whose rules are all that act.
func Session(source agent.Source, file *agent.File, force *agent.Item) *agent.File {
	project := Reader{}.Read(source, []string{mainFile})[0]
	rules := ranked.New(&client{source.Catalogue, force != nil}, file, project)
	rules.Attach(file).Lift = force
	rules.Attach(project)
	return project
}
