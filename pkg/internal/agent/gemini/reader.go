// Package gemini reads what Gemini CLI loads from a trusted repository: settings, the policy files that they name, and .env.
// The rules of those policy files count as the settings' own, since together they are one ranked list.
package gemini

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"strings"
	"sync"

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
	name     = "gemini"
	folder   = ".gemini"
	mainFile = folder + "/settings.json"
)

// Descriptor is Gemini CLI.
var Descriptor = &agent.Descriptor{
	Name: name, Reader: Reader{}, Folder: folder, MainFile: mainFile, Tools: toolKinds,
	Recognise: func(file agent.Loose) string {
		switch {
		case file.HasLine("[[rule]]"):
			return folder + "/policies/policy.toml"
		case file.HasKey("general", "security", "policyPaths", "mcp.allowed", "tools.allowed", "tools.core", "tools.exclude"),
			file.HasKey("contextFileName", "autoAccept", "coreTools", "excludeTools"): // those of its first versions
			return mainFile
		}
		return ""
	},
}

var settingKeys = keys.Embedded("gemini-settings.yml")

// Reader is the agent.Reader for Gemini CLI.
type Reader struct{}

// Owns implements agent.Reader.
func (Reader) Owns(file string) bool {
	_, rest, found := agent.Below(file, folder)
	return digested.ClientOf(file) == name || found && wordlist.Has("sandbox.dockerfile sandbox.bashrc", strings.ToLower(rest))
}

// Read implements agent.Reader.
func (Reader) Read(source agent.Source, paths []string) []*agent.File {
	var files, policies []*agent.File
	loaded := map[string]bool{}
	for _, at := range paths {
		if digested.ClientOf(at) == "" {
			dir, _, _ := agent.Below(at, folder)
			file := &agent.File{Path: at, Agent: name, Dir: dir, Since: format.V2}
			source.ReadProgram(file, "runs whenever Gemini CLI starts its sandbox", func(*agent.Item) {})
			files = append(files, file)
			continue
		}
		file, root := digested.Open(source, at)
		if files = append(files, file); strings.EqualFold(path.Ext(at), ".toml") {
			policies = append(policies, file)
			continue
		}
		r := newReading(source, file)
		if file.Document != nil && bytes.HasPrefix(file.Document.Data, []byte("\ufeff")) {
			r.Report(agent.Invalid, document.Start(at), at, "starts with a byte order mark; Gemini CLI does not start", "save it as UTF-8 without one")
		}
		var whole *document.Node
		if root != nil {
			whole = file.Document.Root()
		}
		r.readSettings(whole)
		r.attach()
		for _, doc := range file.Includes {
			loaded[doc.Path] = true
		}
	}
	for _, file := range policies {
		if file.Main = false; file.Document == nil {
			continue
		}
		root := digested.WithoutServers(file.Document.Root())
		file.ReportSecrets(root)
		if !loaded[file.Path] {
			newReading(source, file).readUnloaded(root)
		}
	}
	return files
}

// reading is one file of settings, with all that it names.
type reading struct {
	*keys.Reading
	client *client
	// built counts the bytes of rules and filled-in variables, and the steps of regular expressions.
	built       int
	expressions ranked.Expressions
}

// maxBuilt bounds what a small file can multiply by lists, variables and repeats.
const maxBuilt = 2 << 20

// build counts towards maxBuilt, and reports whether reading may go on.
func (r *reading) build(amount int, at finding.Span) bool {
	if r.built += amount; r.built > maxBuilt {
		ranked.Refuse(r.File, at, fmt.Sprintf("%d MiB for what its rules, expressions and variables expand to", maxBuilt>>20))
	}
	return r.built <= maxBuilt
}

func newReading(source agent.Source, file *agent.File) *reading {
	return &reading{
		Reading: &keys.Reading{Source: source, File: file, Table: settingKeys()},
		client:  &client{catalogue: source.Catalogue, dir: file.Dir, mode: "default", rules: &sync.Map{}},
	}
}

func (r *reading) attach() {
	policy := ranked.New(r.client, r.File).Attach(r.File)
	if r.client.mode == autoEdit {
		policy.Lift = ranked.LiftOf(r.File, "general.defaultApprovalMode", "tools.approvalMode")
	}
}

// readUnloaded reads a policy file that no settings name. Some versions load it, so its allows still need review.
func (r *reading) readUnloaded(root *document.Node) {
	for _, rule := range r.validRules(root) {
		r.readRule(rule, userPolicies)
	}
	guard, hasGuard := collect.First(r.File.Rules, func(rule agent.Rule) bool { return !rule.Allows() })
	if len(r.File.Rules) > 0 {
		at := cmp.Or(guard.Span, r.File.Rules[0].Span)
		r.Report(agent.DeadRule, at, r.File.Path, "is not loaded, as Gemini CLI reads only the policies that its settings name",
			`add "policyPaths": ["`+folder+`/policies"] to `+mainFile)
		r.File.Problems[len(r.File.Problems)-1].Quiet = !hasGuard
	}
	r.File.Rules, r.client.isUnloaded = collect.Where(r.File.Rules, agent.Rule.Allows), true
	r.attach()
}
