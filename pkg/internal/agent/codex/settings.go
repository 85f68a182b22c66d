package codex

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/keys"
	"github.com/permgate/permgate/pkg/internal/agent/ranked"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

const (
	fullProfile     = ":danger-full-access"
	readOnlyProfile = ":read-only"
)

func readSettings(source agent.Source, file *agent.File, root *document.Node) {
	r := &keys.Reading{Source: source, File: file, Table: settingKeys()}
	for _, member := range root.LiveFields() {
		if member.Key.Text == "hooks" { // only a user's own file can say which hooks are trusted
			member.Value = member.Value.Without(func(m document.Member) bool { return m.Key.Text == "state" })
		}
		r.Read(keys.Path{member.Key.Text}, member)
	}
	r.ReadVariables(keys.Path{"shell_environment_policy", "set"}, root.Get("shell_environment_policy", "set"), true)
	for _, profile := range root.Get("permissions").LiveFields() {
		for _, entry := range pathsOf(profile.Value) {
			if entry.access.Str() != "read" {
				continue
			}
			// In the project it holds writes back. Elsewhere it opens what a profile does not read by itself.
			g := keys.Group{Class: keys.Grants, Tier: source.Catalogue.Path(false, entry.name).Tier, Looser: []string{"write"}, Effect: "lets commands read there"}
			if !path.IsAbs(entry.name) && !strings.HasPrefix(entry.name, "~") && !strings.HasPrefix(entry.name, ":") {
				g = keys.Group{Class: keys.Guards, Effect: "keeps commands from writing there"}
			}
			r.Add(keys.Setting(slices.Concat(keys.Path{"permissions", profile.Key.Text}, entry.at), document.Field("", entry.access), g))
		}
	}
	for i, item := range file.Items {
		if at := keys.ParsePath(item.Key); item.Grants && item.Value == `"write"` {
			rateWritable(source, &file.Items[i], at[len(at)-1])
		} else if item.Key == "sandbox_workspace_write.writable_roots" {
			rateWritable(source, &file.Items[i], agent.Display(agent.Absolute(path.Join(agent.Root, folder), strings.Trim(item.Value, `"`))))
		}
	}
}

// rateWritable raises the tier of a folder that holds what runs by itself.
func rateWritable(source agent.Source, item *agent.Item, folder string) {
	if rated := source.Catalogue.Path(true, path.Join(strings.Replace(folder, ":root", "/", 1), "**")); rated.Tier == tier.Destructive {
		item.Tier, item.Effect = rated.Tier, item.Effect+", which "+rated.Reason
	}
}

// pathEntry is a path of a permission profile, with its keys below the profile.
type pathEntry struct {
	at     keys.Path
	name   string
	access *document.Node
}

func pathsOf(profile *document.Node) []pathEntry {
	var entries []pathEntry
	for _, outer := range profile.Get("filesystem").LiveFields() {
		at, base := keys.Path{"filesystem", outer.Key.Text}, outer.Key.Text
		if wordlist.Has(":workspace_roots :project_roots", base) {
			base = "."
		}
		if outer.Value.Is(document.String) {
			entries = append(entries, pathEntry{at, base, outer.Value})
		}
		for _, inner := range outer.Value.LiveFields() {
			entries = append(entries, pathEntry{at.With(inner.Key.Text), path.Join(base, inner.Key.Text), inner.Value})
		}
	}
	return entries
}

// settings are those of one file, which lies in dir's .codex.
type settings struct {
	root *document.Node
	dir  string
}

// setting returns the nearest value of a key, and the folder whose file has it.
func (c *client) setting(at ...string) (*document.Node, string) {
	for _, layer := range slices.Backward(c.settings) {
		if value := layer.root.Get(at...); value != nil {
			return value, layer.dir
		}
	}
	return nil, ""
}

func (c *client) get(at ...string) *document.Node {
	value, _ := c.setting(at...)
	return value
}

func (c *client) isOff(at ...string) bool {
	return c.get(at...).Is(document.Bool) && !c.get(at...).IsTrue()
}

// sandbox is what commands can do without asking.
type sandbox struct {
	// base is the built-in profile, and paths are what the selected ones change.
	base  string
	paths []pathEntry
	// key names the setting that picked base.
	key keys.Path
}

func (c *client) sandbox() sandbox {
	chosen := c.get("default_permissions").Str()
	if chosen == "" {
		modes := map[string]string{"danger-full-access": fullProfile, "read-only": readOnlyProfile}
		return sandbox{base: cmp.Or(modes[c.get("sandbox_mode").Str()], ":workspace"), key: keys.Path{"sandbox_mode"}}
	}
	box := sandbox{key: keys.Path{"default_permissions"}}
	for depth := 0; chosen != "" && chosen[0] != ':' && depth < document.MaxDepth; depth++ {
		for _, layer := range slices.Backward(c.settings) {
			box.paths = append(box.paths, pathsOf(layer.root.Get("permissions", chosen))...)
		}
		box.key = keys.Path{"permissions", chosen, "extends"}
		chosen = c.get(box.key...).Str()
	}
	box.base = cmp.Or(chosen, readOnlyProfile)
	return box
}

func (s sandbox) deniesReads() bool {
	return slices.ContainsFunc(s.paths, func(entry pathEntry) bool { return wordlist.Has("deny none", entry.access.Str()) })
}

// lift returns the file's setting that takes the sandbox away, if it does.
func (c *client) lift(file *agent.File) *agent.Item {
	if box := c.sandbox(); box.base == fullProfile {
		return ranked.LiftOf(file, box.key.String(), "default_permissions")
	}
	return nil
}

// review adds what follows from several settings together.
func (c *client) review(file *agent.File, own *document.Node) {
	r := &keys.Reading{File: file}
	chosen := c.get("default_permissions")
	switch mine := cmp.Or(own.Get("default_permissions"), own.Get("permissions")); {
	case mine == nil:
	case chosen == nil:
		r.Report(agent.Invalid, mine.Span, "permissions", "defines profiles, and default_permissions picks none; Codex does not start", "set default_permissions")
	case !strings.HasPrefix(chosen.Str(), ":") && c.get("permissions", chosen.Str()) == nil:
		r.Report(agent.Invalid, mine.Span, "default_permissions", "names a profile that the repository does not define; Codex does not start without it", "define it under permissions")
	}
	for _, server := range own.Get("mcp_servers").LiveFields() {
		if name := server.Key.Text; c.get("mcp_servers", name, "command") == nil && c.get("mcp_servers", name, "url") == nil && !c.isOff("mcp_servers", name, "enabled") {
			r.Report(agent.Invalid, server.Key.Span, "server:"+name, "has no command or url; Codex does not start, unless a user's own settings give one", "give it a command or a url")
		}
	}
	box := c.sandbox()
	if mode := own.Member("sandbox_mode"); chosen != nil && mode.Value.Str() == "read-only" && box.base != readOnlyProfile {
		r.Report(agent.DeadRule, agent.SpanOf(mode), "sandbox_mode=read-only", "restricts nothing, because default_permissions outranks it", `set default_permissions to ":read-only"`)
	}
	if policy := own.Member("approval_policy"); policy.Value.Str() == "never" && box.base == fullProfile {
		r.Add(keys.Setting(keys.Path{"approval_policy"}, policy, keys.Group{Class: keys.Grants, Effect: "runs every MCP tool without asking, as there is no sandbox"}))
	}
}
