package pi

import (
	"cmp"
	"path"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/lastmatch"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// harmlessSettings choose a model or change what the terminal shows.
const harmlessSettings = "$schema lastChangelogVersion defaultProvider defaultModel defaultThinkingLevel enabledModels thinkingBudgets " +
	"hideThinkingBlock theme themes quietStartup collapseChangelog editorPaddingX autocompleteMaxVisible showHardwareCursor " +
	"doubleEscapeAction treeFilterMode transport steeringMode followUpMode compaction branchSummary retry terminal images markdown " +
	"warnings enableSkillCommands enableInstallTelemetry enableAnalytics"

// readSettings reviews pi's own settings, which load code and shape every shell command.
func (r reading) readSettings() {
	root := r.Source.LoadJSON(r.File, document.JSON, "pi ignores the file")
	r.File.ReportSecrets(root)
	for _, member := range lastmatch.Members(root) {
		switch key, value := member.Key.Text, member.Value; {
		case wordlist.Has(harmlessSettings, key), value.Is(document.String) && value.Text == "":
		case key == "defaultProjectTrust" && wordlist.Has("ask never", value.Str()):
		case key == "packages" || key == "extensions":
			r.readPackages(member)
		case key == "skills" || key == "prompts":
			items, _ := agent.Grants(key, member, "loads instructions for the agent from this path")
			r.Add(items...)
		default:
			r.Add(r.setting(member))
		}
	}
}

// setting returns the grant for a key with a single value.
func (r reading) setting(member document.Member) agent.Item {
	item := agent.Unknown(member.Key.Text, member)
	switch member.Key.Text {
	case "shellCommandPrefix":
		item.Effect = "runs before every shell command, outside every permission rule"
		r.File.Attach(&item)(r.Source.Follower(r.File.Dir).Line(member.Value.Str()))
	case "shellPath":
		item.Effect = "runs every command through this program"
		r.Source.Runs(r.File, &item, member.Value.Str())
	case "npmCommand":
		item.Effect = "runs this program to install packages"
		r.Runs(&item, member.Value)
	case "sessionDir":
		item.Effect = "writes every session's transcript to this folder"
	case "defaultProjectTrust":
		item.Effect = "loads each project's extensions without asking"
	}
	return item
}

func (r reading) readPackages(member document.Member) {
	items, values := agent.Grants(member.Key.Text, member, "runs an extension's code at start-up, outside every permission rule")
	for i, value := range values {
		spec := cmp.Or(value.Str(), value.Get("source").Str())
		// Without the extension no rule is enforced, so it must stay.
		items[i].Guards = strings.Contains(spec, "pi-permission-system")
		if module, inside := r.Beside(spec); inside && spec != "" && !strings.ContainsAny(spec, ":~!") && !path.IsAbs(spec) {
			if glob := strings.IndexAny(module, "*?[{"); glob >= 0 {
				module = path.Dir(module[:glob] + "x")
			}
			r.Source.Loads(r.File, &items[i], module)
		}
	}
	r.Add(items...)
}

// readExtension reviews an extension's entry file, or the package.json that names its entry files.
func (r reading) readExtension() {
	if agent.IsModule(r.File.Path) {
		r.Source.ReadCode(r.File, "is code that pi runs at start-up, outside every permission rule")
		return
	}
	r.Source.ReadCode(r.File, "names code that pi runs at start-up, outside every permission rule")
	if len(r.File.Items) == 0 {
		return
	}
	data, _ := r.Source.Files.Read(r.File.Path) // without content there are no entry files to follow
	if doc, err := document.ParseJSON(r.File.Path, data, document.JSON); err == nil {
		for _, entry := range doc.Root.Get("pi", "extensions").Elements() {
			if module, inside := r.Beside(entry.Str()); inside {
				r.Source.Loads(r.File, &r.File.Items[0], module)
			}
		}
	}
}
