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
func readSettings(source agent.Source, file *agent.File) {
	root := source.LoadJSON(file, document.JSON, "pi ignores the file")
	if root == nil {
		return
	}
	file.ReportSecrets(root)
	for _, member := range lastmatch.Members(root) {
		key, value := member.Key.Text, member.Value
		item := agent.Unknown(key, member)
		switch {
		case wordlist.Has(harmlessSettings, key), value.Is(document.String) && value.Text == "",
			key == "defaultProjectTrust" && wordlist.Has("ask never", value.Str()):
			continue
		case key == "packages" || key == "extensions":
			readPackages(source, file, member)
			continue
		case key == "skills" || key == "prompts":
			items, _ := agent.Grants(key, member, "loads instructions for the agent from this path")
			file.Items = append(file.Items, items...)
			continue
		case key == "shellCommandPrefix":
			item.Effect = "runs before every shell command, outside every permission rule"
			file.Attach(&item)(source.Follower(file.Dir).Line(value.Str()))
		case key == "shellPath":
			item.Effect = "runs every command through this program"
			source.Runs(file, &item, value.Str())
		case key == "npmCommand":
			item.Effect = "runs this program to install packages"
			var argv []string
			for _, word := range value.Elements() {
				argv = append(argv, word.Text)
			}
			if len(argv) > 0 {
				source.Runs(file, &item, argv...)
			}
		case key == "sessionDir":
			item.Effect = "writes every session's transcript to this folder"
		case key == "defaultProjectTrust":
			item.Effect = "loads each project's extensions without asking"
		}
		file.Items = append(file.Items, item)
	}
}

func readPackages(source agent.Source, file *agent.File, member document.Member) {
	items, values := agent.Grants(member.Key.Text, member, "runs an extension's code at start-up, outside every permission rule")
	for i, value := range values {
		spec := cmp.Or(value.Str(), value.Get("source").Str())
		// Without the extension no rule is enforced, so it must stay.
		items[i].Guards = strings.Contains(spec, "pi-permission-system")
		module := path.Join(path.Dir(file.Path), spec)
		if spec != "" && !strings.ContainsAny(spec, ":~!") && !path.IsAbs(spec) && !strings.HasPrefix(module+"/", "../") {
			if glob := strings.IndexAny(module, "*?[{"); glob >= 0 {
				module = path.Dir(module[:glob] + "x")
			}
			source.Loads(file, &items[i], module)
		}
	}
	file.Items = append(file.Items, items...)
}

// readExtension reviews an extension's entry file, or the package.json that names its entry files.
func readExtension(source agent.Source, file *agent.File) {
	if agent.IsModule(file.Path) {
		source.ReadCode(file, "is code that pi runs at start-up, outside every permission rule")
		return
	}
	source.ReadCode(file, "names code that pi runs at start-up, outside every permission rule")
	if len(file.Items) == 0 {
		return
	}
	data, _ := source.Files.Read(file.Path) // without content there are no entry files to follow
	if doc, err := document.ParseJSON(file.Path, data, document.JSON); err == nil {
		for _, entry := range doc.Root.Get("pi", "extensions").Elements() {
			if module := path.Join(path.Dir(file.Path), entry.Str()); !strings.HasPrefix(module+"/", "../") {
				source.Loads(file, &file.Items[0], module)
			}
		}
	}
}
