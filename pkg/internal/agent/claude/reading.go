package claude

import (
	"fmt"
	"path"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/keys"
	"github.com/permgate/permgate/pkg/internal/code/script"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

const (
	// maxNameBytes bounds the keys and matchers of a file's items, each of which may repeat one long text.
	maxNameBytes = 8 << 20
	// maxMistakes is how many wrong values are reported in one file.
	maxMistakes = 200
)

// reading is one file on its way into the inventory.
type reading struct {
	place
	source   agent.Source
	file     *agent.File
	follower *script.Follower
	// plugin is the root of the plugin that holds the file, or "".
	plugin string
	// isPublished marks a plugin outside .claude, which others install.
	isPublished bool
	// plainSkill is the name of a skill that starts without asking.
	plainSkill string
	// modes are the keys of the frontmatter that set a permission mode.
	modes []document.Member
	// guards are the settings that a local file could override.
	guards                      []guardedKey
	seen                        map[agent.Identity]bool
	nameBytes, dropped, skipped int
	// included counts the files read on behalf of this one.
	included *int
	// parts are those of them that have no entry of their own.
	parts []*reading
}

func newReading(source agent.Source, name string, at place) *reading {
	file := &agent.File{Path: name, Agent: "claude", Dir: at.dir, Main: at.kind == settingsFile}
	file.LeansOnMain = name != path.Join(at.dir, mainFile)
	if strings.EqualFold(path.Base(at.base), ".agents") {
		file.Agent = "agents"
	}
	follower := source.Follower(at.dir)
	return &reading{place: at, source: source, file: file, follower: follower, seen: map[agent.Identity]bool{}, included: new(int)}
}

func (r *reading) isLocal() bool { return strings.EqualFold(path.Base(r.file.Path), localSettings) }

// isExactlyNamed reports whether a settings file is loaded where letter case counts.
func (r *reading) isExactlyNamed() bool {
	base := path.Base(r.file.Path)
	return path.Base(r.base) == folder && (base == sharedSettings || base == localSettings)
}

// read reads any file but settings.
func (r *reading) read() {
	if r.plugin == "" {
		r.kind, r.plugin = r.inPlugin(r.source.Files, r.file.Path)
	}
	if r.kind == unowned {
		if _, err := r.source.Files.Stat(r.file.Path); err != nil {
			r.source.Load(r.file)
		}
		return
	}
	if r.plugin == "" && (r.kind == hooksFile || r.kind == manifestFile) {
		r.plugin = path.Dir(path.Dir(r.file.Path))
	}
	r.follower.Folders = map[string]string{}
	if r.plugin != "" {
		r.follower.Folders["CLAUDE_PLUGIN_ROOT"] = r.plugin
	}
	switch r.kind {
	case skillFile, subagentFile:
		r.readMarkdown()
	case manifestFile:
		r.readManifest()
	case hooksFile:
		r.readPluginHooks()
	case packageFile:
		r.readPackage()
	case launcherFile:
		r.readLauncher()
	case programFile:
		r.readProgram()
	}
	r.enforceLimit()
}

// add records an item once, however often the file repeats it.
func (r *reading) add(item agent.Item) {
	r.nameBytes += len(item.Key) + len(item.Event) + len(item.Matcher)
	if !r.seen[item.Identity] {
		r.seen[item.Identity] = true
		r.file.Items = append(r.file.Items, item)
	}
}

// full reports whether the file is past its limit, so that work on it can stop.
func (r *reading) full() bool {
	return len(r.file.Rules)+len(r.file.Items) > agent.MaxRules || r.nameBytes > maxNameBytes
}

func (r *reading) enforceLimit() {
	if !r.full() {
		return
	}
	span := document.Start(r.file.Path)
	if len(r.file.Rules) > agent.MaxRules {
		span = r.file.Rules[agent.MaxRules].Span
	}
	limit := fmt.Sprintf("%d rules and settings", agent.MaxRules)
	if r.nameBytes > maxNameBytes {
		limit = fmt.Sprintf("%d MiB of keys and matchers", maxNameBytes>>20)
	}
	r.file.Reject(&document.Error{Span: span, Message: "the file exceeds the limit of " + limit}, "")
	r.file.Rules, r.file.Items = nil, nil
}

// runs rates a command line and traces its scripts.
func (r *reading) runs(item *agent.Item, line string, powerShell bool) {
	if powerShell {
		item.Rate(r.source.Catalogue.ForPowerShell().Fixed(line))
		r.file.Attach(item)(r.follower.PowerShell(line))
		return
	}
	item.Rate(r.source.Catalogue.Fixed(line))
	r.file.Attach(item)(r.follower.Line(line))
}

// dead reports something that the client passes over, while the rest of the file stays in force.
func (r *reading) dead(span finding.Span, subject, reason, fix string) {
	if r.skipped++; r.skipped > maxMistakes {
		return
	}
	r.file.Problems = append(r.file.Problems, agent.Problem{Kind: agent.DeadRule, Span: span, Subject: subject, Message: subject + " " + reason, Fix: fix})
}

type keyPath = keys.Path

// setting returns the grant for a value, which is masked with the help of its key.
func setting(at keyPath, value *document.Node, effect string) agent.Item {
	item := agent.Grant("", document.Field(at[len(at)-1], value), effect)
	item.Key, item.Span = at.String(), value.Span // its keys are masked one by one
	return item
}
