// Package codex reads what Codex loads from a trusted repository: rules, settings, hooks and subagents.
// Each folder with a .codex is a configuration, together with those above it.
package codex

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/digested"
	"github.com/permgate/permgate/pkg/internal/agent/keys"
	"github.com/permgate/permgate/pkg/internal/agent/mcp"
	"github.com/permgate/permgate/pkg/internal/agent/ranked"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
)

const (
	name       = "codex"
	folder     = ".codex"
	configFile = "config.toml"
)

// Descriptor is Codex.
var Descriptor = &agent.Descriptor{
	Name: name, Reader: Reader{}, Folder: folder, LoadsDeep: true, MainFile: folder + "/" + configFile,
	Tools:   map[string]agent.CallKind{prefixRule: agent.Shell, "exec_command": agent.Shell, "apply_patch": agent.Write, networkRule: agent.Fetch},
	Servers: agent.ServerDialect{Off: agent.Enabled, MergedFiles: []string{configFile}, MergedKey: "mcp_servers"},
	Recognise: func(file agent.Loose) string {
		if file.HasLine(prefixRule, networkRule) {
			return folder + "/rules/default.rules"
		}
		return ""
	},
}

var settingKeys = keys.Embedded("codex-settings.yml")

// Reader is the agent.Reader for Codex.
type Reader struct{}

// Owns implements agent.Reader.
func (Reader) Owns(path string) bool { return digested.ClientOf(path) == name }

// layer is one file while it is read.
type layer struct {
	*agent.File
	// settings holds only the decidingKeys.
	settings *document.Node
	// program is set for a file of rules.
	program *program
	member  *ranked.Member
}

// decidingKeys are the settings that bear on a verdict.
var decidingKeys = []string{
	"allow_login_shell", "approval_policy", "default_permissions", "features", "mcp_servers", "permissions", "sandbox_mode", "sandbox_workspace_write",
}

func (l *layer) isSubagent() bool {
	return strings.EqualFold(path.Base(path.Dir(l.Path)), "agents")
}

func (l *layer) isConfig() bool {
	return !l.isSubagent() && strings.EqualFold(path.Base(l.Path), configFile)
}

// Read implements agent.Reader.
func (Reader) Read(source agent.Source, paths []string) []*agent.File {
	layers := collect.Map(paths, func(name string) *layer { return readLayer(source, name) })
	slices.SortStableFunc(layers, func(a, b *layer) int { return len(path.Join("/", a.Dir)) - len(path.Join("/", b.Dir)) })
	for _, first := range collect.UniqueBy(layers, func(l *layer) string { return l.Dir }) {
		loaded := collect.Where(layers, func(l *layer) bool { return agent.Inside(path.Join("/", l.Dir), path.Join("/", first.Dir)) })
		judge(source, first.Dir, loaded)
	}
	return collect.Map(layers, func(l *layer) *agent.File { return l.File })
}

func readLayer(source agent.Source, name string) *layer {
	file, _ := digested.Open(source, name)
	l := &layer{File: file}
	if strings.EqualFold(path.Ext(name), ".rules") {
		l.program = readRules(source, file)
	} else {
		l.Main = !l.isSubagent()
		root := file.Document.Root() // with its servers
		readSettings(source, file, root)
		l.settings = root.Only(decidingKeys...)
	}
	l.member = ranked.NewMember(&client{}, file) // no setting changes what a rule means
	return l
}

// judge gives the files of one folder their policies. loaded holds those and the ones above, the outermost first.
func judge(source agent.Source, dir string, loaded []*layer) {
	shared := client{catalogue: source.Catalogue, dir: dir}
	var files []*agent.File
	var ruleFiles []*ranked.Member
	var configs []*layer
	for _, l := range loaded {
		switch {
		case l.program != nil:
			files, ruleFiles = append(files, l.File), append(ruleFiles, l.member)
			shared.programs = append(shared.programs, l.program)
		case l.isConfig():
			configs = append(configs, l)
		}
	}
	attach := func(l *layer, stack []*layer) {
		own := shared
		own.settings = collect.Map(stack, func(above *layer) settings { return settings{above.settings, above.Dir} })
		members := ruleFiles
		if l.program == nil {
			l.reviewOverrides(stack[:len(stack)-1])
			own.review(l.File, l.settings)
			members = append(slices.Clip(ruleFiles), l.member)
		}
		ranked.Join(&own, members).Attach(l.File).Lift = own.lift(l.File)
	}
	for _, l := range collect.Where(loaded, func(l *layer) bool { return l.Dir == dir }) {
		switch {
		case l.program != nil:
			l.program.reviewHosts(l.File, files)
			l.program.checkPathExamples(shared.programs)
			attach(l, configs)
		case l.isConfig():
			attach(l, configs[:slices.Index(configs, l)+1])
		case l.isSubagent() && !l.Absent: // a deleted subagent's guards go with it
			attach(l, append(slices.Clip(configs), l))
		}
	}
}

// reviewOverrides makes a grant of each value that replaces a guard of a file above, and is not reviewed as it is.
func (l *layer) reviewOverrides(above []*layer) {
	for _, guard := range collect.Flat(above, func(other *layer) []agent.Item { return other.Items }) {
		if !guard.Guards || guard.Kind != agent.Setting {
			continue
		}
		at := keys.ParsePath(guard.Key)
		value := l.Document.Root().Get(at...)
		if value == nil || value.Canonical() == guard.Value {
			continue
		}
		isReviewed := func(item agent.Item) bool { return item.Key == guard.Key && (item.Grants || item.Value == guard.Value) }
		if !slices.ContainsFunc(l.Items, isReviewed) {
			item := keys.Setting(at, document.Field("", value), keys.Group{Class: keys.Grants, Effect: "overrides a guard in " + guard.Span.File})
			item.Since = format.V2
			l.Items = append(l.Items, item)
		}
	}
}

// Session is Codex as "codex exec" starts it, with the settings that its flags give and nobody to ask.
// The project's rules count only where a user has trusted it, so they guard nothing here.
func Session(source agent.Source, file *agent.File, flags *document.Node, lift *agent.Item) {
	readSettings(source, file, flags)
	mcp.AddServers(source, file, flags.Get("mcp_servers"))
	stack := []settings{{flags, "."}, {document.ObjectOf(document.Field("approval_policy", document.Plain("never"))), "."}}
	own := &client{catalogue: source.Catalogue, dir: ".", settings: stack}
	if lift != nil {
		own.settings = append(own.settings, settings{document.ObjectOf(document.Field("default_permissions", document.Plain(fullProfile))), "."})
	}
	ranked.New(own, file).Attach(file).Lift = cmp.Or(lift, own.lift(file))
}
