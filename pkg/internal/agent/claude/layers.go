package claude

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/eval"
	"github.com/permgate/permgate/pkg/internal/agent/claude/policy"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// scope is where a file of settings comes from. A later one overrides the values of an earlier one, and the rules of all add up.
type scope int

const (
	userScope scope = iota
	projectScope
	localScope
	managedScope
)

// scopeOf goes by a file's name, as the client does.
func scopeOf(name string) scope {
	switch {
	case strings.Contains(path.Base(name), "managed"), strings.Contains(name, "managed-settings.d/"):
		return managedScope
	case strings.Contains(path.Base(name), "local"):
		return localScope
	}
	return userScope
}

type layer struct {
	*agent.File
	scope scope
}

// withLayers implements agent.Descriptor.WithLayers.
func withLayers(source agent.Source, judge *agent.File, given []agent.Loose, typed []agent.Rule) (agent.Policy, error) {
	if judge.Session {
		return nil, errors.New("a workflow's agent has no developer's settings")
	}
	var layers []layer
	for i, file := range (Reader{}).Read(source, []string{path.Join(judge.Dir, mainFile), path.Join(judge.Dir, folder, localSettings)}) {
		layers = append(layers, layer{file, projectScope + scope(i)})
	}
	for _, loose := range given {
		files, err := source.Agents.ReadAlone(loose, mainFile, source.Catalogue)
		if err != nil {
			return nil, err
		}
		added := layer{files[0], scopeOf(loose.Name)}
		for i := range added.Rules {
			added.Rules[i].Span.File = loose.Name
			if added.scope == userScope {
				added.Rules[i].Text = fromUsersFolder(added.Rules[i])
			}
		}
		layers = append(layers, added)
	}
	layers = collect.Where(layers, func(l layer) bool { return !l.Broken && l.Document != nil })
	slices.SortStableFunc(layers, func(a, b layer) int { return int(a.scope - b.scope) })
	config := layered(layers, source.Personal)
	config.Rules = append(config.Rules, typed...)
	if !judge.Main {
		config.Rules = append(config.Rules, judge.Rules...)
	}
	return policy.New(config, judge, source.Catalogue), nil
}

// fromUsersFolder respells a path that starts with one slash, which counts from the folder of the user's settings.
func fromUsersFolder(r agent.Rule) string {
	parsed := rule.Parse(r.Text, r.Verdict)
	if parsed.Kind != rule.File || !strings.HasPrefix(parsed.Specifier, "/") || strings.HasPrefix(parsed.Specifier, "//") {
		return r.Text
	}
	return rule.Spell(parsed.Tool, "~/"+folder+parsed.Specifier)
}

func layered(layers []layer, allPersonal bool) eval.Config {
	var config eval.Config
	onlyManaged := slices.ContainsFunc(layers, func(l layer) bool {
		return l.scope == managedScope && l.Document.Root().Get("allowManagedPermissionRulesOnly").IsTrue()
	})
	mayBypass := true
	for _, l := range layers {
		permissions := l.Document.Root().Get("permissions")
		if !onlyManaged || l.scope == managedScope {
			config.Rules = append(config.Rules, l.Rules...)
		}
		// The client passes over these two modes in a project's files.
		isPersonal := allPersonal || l.scope == userScope || l.scope == managedScope
		if mode := permissions.Get("defaultMode"); mode != nil && (isPersonal || !wordlist.Has("bypassPermissions auto", mode.Text)) {
			config.Mode, config.FromUser = mode.Text, isPersonal
		}
		mayBypass = mayBypass && permissions.Get("disableBypassPermissionsMode").Str() != "disable"
		addFolders(&config, permissions)
	}
	config.FromUser = config.FromUser && mayBypass
	return config
}

// addFolders applies one file's settings on the working folders, which add up across files.
func addFolders(config *eval.Config, permissions *document.Node) {
	for _, directory := range permissions.Get("additionalDirectories").Elements() {
		config.AdditionalDirectories = append(config.AdditionalDirectories, directory.Text)
	}
	config.BlockReadsOutside = config.BlockReadsOutside || permissions.Get("blockReadsOutsideWorkingDirectories").IsTrue()
	config.BlockWritesOutside = config.BlockWritesOutside || permissions.Get("blockWritesOutsideWorkingDirectories").IsTrue()
}
