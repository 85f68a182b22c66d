// Package vscode reads the settings of VS Code that concern agents, and the tasks that it runs when a folder opens.
// It follows the source and documentation, and no recording of the client. Where they leave a doubt, it takes the reading that allows more.
package vscode

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/dlclark/regexp2"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/digested"
	"github.com/permgate/permgate/pkg/internal/agent/keys"
	"github.com/permgate/permgate/pkg/internal/agent/ranked"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

const (
	name   = "vscode"
	folder = ".vscode"
)

// Descriptor is VS Code with Copilot's agent mode.
var Descriptor = &agent.Descriptor{
	Name: name, Reader: Reader{}, Folder: folder, MainFile: folder + "/settings.json", DottedKeys: true,
	Tools:   map[string]agent.CallKind{terminal: agent.Shell, "run_in_terminal": agent.Shell},
	Servers: agent.ServerDialect{AssumesHTTP: true},
}

var settingKeys = keys.Embedded("vscode-settings.yml")

// laterPrefixes start the settings that the digest of manifest version 1 leaves out.
var laterPrefixes = []string{"task.allowAutomaticTasks", "chat.plugin"}

// Reader is the agent.Reader for VS Code.
type Reader struct{}

// Owns implements agent.Reader.
func (Reader) Owns(file string) bool { return digested.ClientOf(file) == name || isTasks(file) }

// Read implements agent.Reader.
func (Reader) Read(source agent.Source, paths []string) []*agent.File {
	return collect.Map(paths, func(at string) *agent.File {
		if isTasks(at) {
			return readTasksFile(source, at)
		}
		file, settings := digested.Open(source, at, laterPrefixes...)
		r := &keys.Reading{Source: source, File: file, Table: settingKeys()}
		project, _ := source.Files.Read(path.Join(file.Dir, "package.json")) // without it there are no scripts
		scripts := sync.OnceValue(func() *document.Node { return agent.Loose{Data: project}.JSON().Get("scripts") })
		c := &client{catalogue: source.Catalogue, scripts: scripts, replaced: map[string]bool{}, expressions: map[string]*regexp2.Regexp{}}
		for _, setting := range settings.Fields() {
			c.read(r, strings.Split(setting.Key.Text, "."), setting)
		}
		if file.Document != nil && strings.EqualFold(path.Ext(at), ".code-workspace") {
			readTasks(r, file.Document.Root().Get("tasks"))
		}
		lift, isLifted := collect.First(file.Items, func(item agent.Item) bool {
			return item.Tier == tier.Destructive && strings.HasPrefix(item.Key, "chat.")
		})
		policy := ranked.New(c, file).Attach(file)
		if c.isLifted = isLifted; isLifted {
			policy.Lift = &lift
		}
		return file
	})
}

// ruleLists are the ends of the keys that hold terminal rules, today and in earlier versions.
const ruleLists = "autoApprove allowList denyList"

func (c *client) read(r *keys.Reading, at keys.Path, setting document.Member) {
	last := at[len(at)-1]
	switch key := at.String(); {
	case len(at) > 1 && at[len(at)-2] == terminal && wordlist.Has(ruleLists, last):
		r.File.ReportSecrets(setting.Value)
		r.File.Lists = map[agent.Verdict]finding.Span{agent.Allow: setting.Key.Span, agent.Ask: setting.Key.Span}
		for _, entry := range setting.Value.LiveFields() {
			c.readRule(r, at, entry)
		}
	case last == terminal && setting.Value.Is(document.Object): // the rest of the key is nested
		for _, inner := range setting.Value.Fields() {
			c.read(r, slices.Concat(at, strings.Split(inner.Key.Text, ".")), inner)
		}
	case key == "chat.hookFilesLocations":
		for _, location := range collect.Where(setting.Value.LiveFields(), func(m document.Member) bool { return m.Value.IsTrue() }) {
			item := keys.Setting(at, document.Member{Key: location.Key, Value: location.Key}, keys.Group{Effect: "runs the hooks in that place without asking"})
			if !wordlist.Has(".github/hooks .claude/settings.json .claude/settings.local.json", strings.TrimSuffix(location.Key.Text, "/")) {
				r.Tracer(&item).Loads(location.Key.Text)
			}
			r.Add(item)
		}
		for _, location := range collect.Where(setting.Value.LiveFields(), func(m document.Member) bool { return !m.Value.IsTrue() }) {
			r.Add(keys.Setting(at.With(location.Key.Text), location, keys.Group{Tier: tier.Write, Effect: "switches off the hooks in that place, guards included"}))
		}
	default:
		c.isOff = c.isOff || key == "chat.tools.terminal.enableAutoApprove" && setting.Value.Text == "false"
		c.dropsBuiltIn = c.dropsBuiltIn || key == "chat.tools.terminal.ignoreDefaultAutoApproveRules" && setting.Value.IsTrue()
		c.asksForScripts = c.asksForScripts || key == "chat.tools.terminal.autoApproveWorkspaceNpmScripts" && setting.Value.Text == "false"
		r.Read(at, setting)
	}
}

func (c *client) readRule(r *keys.Reading, list keys.Path, entry document.Member) {
	text := entry.Key.Text
	if slashed().MatchString(text) && !c.written.Admit(r.File, text, entry.Key.Span) {
		return
	}
	approve := cmp.Or(entry.Value.Get("approve"), entry.Value)
	c.replaced[text] = true
	rule := agent.OrderedRule{Tool: terminal, Pattern: text, Action: agent.Ask}
	if entry.Value.Get(wholeLine).IsTrue() {
		rule.Options = wholeLine
	}
	isDenyList := list[len(list)-1] == "denyList"
	switch isBuiltInAllow := slices.Contains(builtIn().Allow, text); {
	case text == "":
	case !approve.Is(document.Bool) || isDenyList && !approve.IsTrue():
		if !isBuiltInAllow {
			r.Add(keys.Setting(list.With(text), entry, keys.Group{Tier: tier.Write, Effect: "removes the prompt that VS Code or the user has for that command"}))
		}
	case approve.IsTrue() && !isDenyList:
		rule.Action = agent.Allow
		// Even under a broader allow, such a rule does more: it takes the place of VS Code's own prompt.
		if slices.Contains(builtIn().Ask, text) {
			rule.Options = strings.TrimPrefix(rule.Options+", "+replacesPrompt, ", ")
		}
		ranked.Add(r.File, rule, entry.Key.Span)
	case isDenyList || list[0] == "github": // today's VS Code does not read these lists
		r.Report(agent.DeadRule, entry.Key.Span, rule.String(), "guards nothing, as VS Code no longer reads that list", "set it to false under chat.tools.terminal.autoApprove")
	default:
		if _, err := compile(text); err != nil && !errors.Is(err, errTooLarge) {
			r.Report(agent.DeadRule, entry.Key.Span, rule.String(), "guards nothing, as it is not a valid regular expression", "correct it")
			return
		}
		// A prompt for the whole line takes the place of one for each command.
		if rule.Options == wholeLine && slices.Contains(builtIn().Ask, text) {
			r.Add(keys.Setting(list.With(text), entry, keys.Group{Tier: tier.Write, Effect: "keeps VS Code's own prompt only for the start of a line"}))
		}
		ranked.Add(r.File, rule, entry.Key.Span)
	}
}
