// Package claude reads what Claude Code loads from a repository: settings,
// hooks, skills, commands, subagents and plugins. MCP files have their own reader.
package claude

import (
	"path"
	"slices"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/agent/claude/policy"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// Descriptor is Claude Code.
var Descriptor = &agent.Descriptor{
	Name: "claude", Reader: Reader{},
	Folder: folder, LoadsDeep: true, Checkouts: "worktrees",
	MainFile: mainFile, NeedsMainFile: true, RunsSkills: true,
	Tools: rule.Kinds, Servers: agent.ServerDialect{Strict: true},
	WithLayers: withLayers,
	Recognise: func(file agent.Loose) string {
		// Cursor has the same lists, and calls its shell Shell.
		if file.HasKey("permissions") && (file.RulesName("Bash") || !file.RulesName("Shell")) {
			return mainFile
		}
		return ""
	},
}

// Reader is the agent.Reader for Claude Code.
type Reader struct{}

// Owns reports whether Claude Code may take a grant from a file of that name.
func (Reader) Owns(name string) bool { return locate(name).kind != unowned }

// Read returns a File for each path. Each folder with a .claude is a configuration of its own.
func (Reader) Read(source agent.Source, paths []string) []*agent.File {
	readings := collect.Map(paths, func(name string) *reading { return newReading(source, name, locate(name)) })
	dirOf := func(r *reading) string { return r.dir }
	byDir := collect.Groups(readings, dirOf)
	for _, first := range collect.UniqueBy(readings, dirOf) {
		c := configuration{source: source, dir: first.dir}
		c.settings = collect.Where(byDir[c.dir], func(r *reading) bool { return r.kind == settingsFile })
		c.others = collect.Where(byDir[c.dir], func(r *reading) bool { return r.kind != settingsFile })
		c.read()
	}
	return collect.Map(readings, func(r *reading) *agent.File { return r.file })
}

// configuration is what a client that starts in dir loads.
type configuration struct {
	source agent.Source
	dir    string
	// settings holds the shared files, then the local ones, which override them.
	settings []*reading
	others   []*reading
}

func (c *configuration) read() {
	c.addUnlistedSettings()
	env := map[string]string{}
	roots := make([]*document.Node, len(c.settings))
	for i, r := range c.settings {
		roots[i] = c.source.LoadJSON(r.file, document.JSON, dropsFile)
		for _, variable := range roots[i].Get("env").Fields() {
			env[variable.Key.Text] = variable.Value.Text
		}
	}
	for i, r := range c.settings {
		r.follower.Env = env
		r.readSettings(roots[i])
		for _, earlier := range c.settings[:i] {
			if r.isLocal() && !earlier.isLocal() {
				r.reviewOverrides(earlier)
			}
		}
	}

	var plainSkills []string
	for _, r := range c.others {
		r.follower.Env = env
		r.read()
		if r.plainSkill != "" {
			plainSkills = append(plainSkills, r.plainSkill)
		}
	}
	if slices.ContainsFunc(roots, func(root *document.Node) bool { return root.Get(hooksOff).IsTrue() }) {
		for _, r := range slices.Concat(c.settings, c.others) {
			r.switchOffHooks()
		}
	}
	for _, r := range c.settings {
		r.file.Policy = policy.New(c.config(r, plainSkills), r.file, c.source.Catalogue)
	}
	settings := policy.New(c.config(nil, plainSkills), &agent.File{}, c.source.Catalogue)
	for _, r := range slices.Concat(c.settings, c.others) {
		r.judgeMarkdown(settings)
		for _, part := range r.parts {
			part.judgeMarkdown(settings)
		}
	}
}

// judgeMarkdown gives a skill, command or subagent its policy, on top of the settings.
func (r *reading) judgeMarkdown(settings *policy.Policy) {
	if r.kind != skillFile && r.kind != subagentFile {
		return
	}
	own := settings.With(r.file)
	own.Modes = r.modes
	r.file.Policy = own
}

// addUnlistedSettings adds the settings that the caller did not ask for, since they act on the files that it did.
func (c *configuration) addUnlistedSettings() {
	for _, base := range []string{sharedSettings, localSettings} {
		name := path.Join(c.dir, folder, base)
		if !slices.ContainsFunc(c.settings, func(r *reading) bool { return r.file.Path == name }) {
			c.settings = append(c.settings, newReading(c.source, name, locate(name)))
		}
	}
	shared := slices.DeleteFunc(slices.Clone(c.settings), (*reading).isLocal)
	local := slices.DeleteFunc(c.settings, func(r *reading) bool { return !r.isLocal() })
	c.settings = slices.Concat(shared, local)
}

// config returns what is in force together with one settings file, or with none in particular.
func (c *configuration) config(own *reading, plainSkills []string) eval.Config {
	config := eval.Config{PlainSkills: plainSkills, FromUser: c.source.Personal}
	for _, r := range c.settings {
		switch {
		case r.file.Broken || r.file.Document == nil:
			continue
		case r == own:
		case own != nil && !own.isExactlyNamed() && r.isLocal() == own.isLocal():
			continue // where own is loaded at all, it takes this one's place
		case !r.isExactlyNamed():
			// Only some systems load it, so its guards cannot be relied on.
			allows := collect.Where(r.file.Rules, agent.Rule.Allows)
			config.Rules = append(config.Rules, allows...)
			continue
		}
		permissions := r.file.Document.Root().Get("permissions")
		config.Rules = append(config.Rules, r.file.Rules...)
		if mode := permissions.Get("defaultMode"); mode != nil {
			config.Mode = mode.Text
		}
		addFolders(&config, permissions)
	}
	return config
}
