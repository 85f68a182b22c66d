// Package origins lists the servers, marketplaces and hosts that a configuration uses, whichever agent it is for.
package origins

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/keys"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/lazy"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// Use is one origin of one grant.
type Use struct {
	agent.Origin
	Kind    agent.OriginKind
	Subject string
	Span    finding.Span
	// IsServer marks the host of a remote server.
	IsServer bool
}

// In returns what a file uses. beside holds the files that every session in its folder loads.
func In(file *agent.File, beside []*agent.File) []Use {
	if file.Absent || file.Broken {
		return nil
	}
	uses := fetchedHosts(file)
	for _, item := range collect.Where(file.Items, func(item agent.Item) bool { return item.Grants }) {
		add := func(kind agent.OriginKind, origins ...agent.Origin) {
			for _, origin := range origins {
				uses = append(uses, Use{origin, kind, item.Subject(file.Key()), item.Span, item.Kind == agent.Server})
			}
		}
		add(agent.Servers, serverOrigins(item, file, beside)...)
		add(agent.Marketplaces, marketplaces(item, beside)...)
		add(agent.Hosts, hosts(addresses(item))...)
		for _, use := range collect.Flat(item.Parts, func(part *agent.File) []Use { return In(part, beside) }) {
			add(use.Kind, use.Origin)
		}
	}
	return collect.Unique(uses)
}

func isRemote(server agent.Item) bool {
	return !slices.ContainsFunc(server.Reach, func(c agent.Capability) bool { return c.Kind == agent.RunsCommand })
}

func serverOrigins(server agent.Item, file *agent.File, beside []*agent.File) []agent.Origin {
	if server.Kind != agent.Server || isRemote(server) {
		return server.Origins
	}
	for _, other := range append(collect.Where(beside, func(other *agent.File) bool { return other.Agent == file.Agent }), file) {
		for _, item := range other.Items {
			if variable, isSet := strings.CutPrefix(item.Key, "env."); isSet && agent.SteersPrograms(variable) {
				return []agent.Origin{{Doubt: other.Path + " sets " + variable + ", which can change what its command runs"}}
			}
		}
	}
	return server.Origins
}

func valueOf(item agent.Item) *document.Node { return agent.Loose{Data: []byte(item.Value)}.JSON() }

const marketplaceKeys = "extraKnownMarketplaces additionalMarketplaces marketplaces plugin_marketplaces"

func marketplaces(item agent.Item, beside []*agent.File) []agent.Origin {
	at := keys.ParsePath(item.Key)
	switch {
	case len(at) > 1 && wordlist.Has("enabledPlugins plugins", at[0]) && item.Value != "false":
		_, name, _ := strings.Cut(at[1], "@")
		return undeclared(name, beside)
	case len(at) == 0 || !wordlist.Has(marketplaceKeys, at[0]), len(at) > 2 && !wordlist.Has("source url repo path", at[len(at)-1]):
		return nil
	}
	value := valueOf(item)
	source := cmp.Or(value.Get("source"), value)
	place := source
	if kind := source.Get("source").Str(); kind != "" {
		place = source.Get(map[string]string{"github": "repo", "git": "url", "url": "url", "npm": "package", "directory": "path", "file": "path"}[kind])
		if place != nil && place == source.Get("path") && !path.IsAbs(place.Text) {
			return []agent.Origin{{Name: "./" + path.Clean(place.Text)}}
		}
	} else if len(at) > 3 && wordlist.Has("github git url npm directory file", place.Str()) {
		return nil // the kind of a source that is read key by key
	}
	return []agent.Origin{marketplaceAt(place.Str())}
}

// undeclared returns the marketplace of an enabled plugin, unless the repository says where that is.
func undeclared(name string, beside []*agent.File) []agent.Origin {
	isDeclared := func(other agent.Item) bool {
		declared := keys.ParsePath(other.Key)
		return len(declared) > 1 && wordlist.Has(marketplaceKeys, declared[0]) && declared[1] == name
	}
	switch {
	case name == "" || slices.ContainsFunc(beside, func(file *agent.File) bool { return slices.ContainsFunc(file.Items, isDeclared) }):
		return nil
	case name == "claude-plugins-official":
		return []agent.Origin{{Name: "anthropics/" + name}}
	}
	return []agent.Origin{{Doubt: "the repository does not say where the marketplace " + name + " is"}}
}

var onGitHub = lazy.Regexp(`^(?:https://github\.com/|git@github\.com:)?(@?[\w-]+/\w[\w.-]*?)(?:\.git)?/?$`)

func marketplaceAt(place string) agent.Origin {
	if repository := onGitHub().FindStringSubmatch(place); repository != nil {
		return agent.Origin{Name: repository[1], Exact: place}
	} else if strings.Contains(place, "://") {
		return agent.OriginOfURL(place)
	}
	return agent.Origin{Doubt: "its source is not a repository, a URL or a folder"}
}

const (
	// hostKeys have a host as their value, and networkKeys open every host.
	hostKeys    = "sandbox.network.allowedDomains sandbox.network.allow network.allowed experimental_allowed_domains networkPolicy.allow --allow-url"
	networkKeys = "sandbox_workspace_write.network_access tools.sandboxNetworkAccess networkPolicy.default --allow-all-urls"
)

// addresses returns the URLs, hosts and patterns for them that an item lets an agent reach.
func addresses(item agent.Item) []string {
	switch {
	case item.Kind == agent.Server && isRemote(item):
		return collect.Map(item.Origins, func(origin agent.Origin) string { return origin.Name })
	case item.Host != "":
		return []string{item.Host}
	case wordlist.Has(networkKeys, item.Key):
		return []string{"*"}
	case wordlist.Has(hostKeys, item.Key), strings.HasSuffix(item.Key, "_BASE_URL"):
		return collect.Map(valueOf(item).Listed(), (*document.Node).Str)
	case strings.Contains(item.Key, ".network.domains."), strings.HasPrefix(item.Key, "chat.tools.urls.autoApprove."):
		at := keys.ParsePath(item.Key)
		return at[len(at)-1:]
	}
	return nil
}

var hostPattern = lazy.Regexp(`^([a-z0-9*._-]+|\[[0-9a-f:]+\])(:[\d*]*)?$`)

// hosts leaves out this machine. A * in a host stays, so that only a glob with one there permits it.
func hosts(addresses []string) (origins []agent.Origin) {
	for _, address := range addresses {
		switch parts := hostPattern().FindStringSubmatch(strings.ToLower(agent.HostOf(address))); {
		case parts == nil:
			origins = append(origins, agent.Origin{Doubt: "its host is filled in later, or is not plain"})
		case !wordlist.Has("localhost 127.0.0.1 [::1]", parts[1]):
			origins = append(origins, agent.Origin{Name: strings.TrimSuffix(parts[1], ".")})
		}
	}
	return origins
}

// fetchedHosts returns the hosts that a file's rules, or else its agent's defaults, let the agent fetch from.
func fetchedHosts(file *agent.File) (uses []Use) {
	if file.Policy == nil {
		return nil
	}
	for _, rule := range collect.Where(file.Rules, agent.Rule.Allows) {
		for _, pattern := range collect.Where(file.Policy.Patterns(rule), func(pattern agent.Pattern) bool { return pattern.Kind == agent.Fetch }) {
			for _, origin := range hosts(collect.Map(pattern.Inputs, wildcard.Pattern.String)) {
				uses = append(uses, Use{Origin: origin, Kind: agent.Hosts, Subject: rule.Text, Span: rule.Span})
			}
		}
	}
	if !file.Main && !file.Session {
		return uses
	}
	anywhere := file.Policy.Decide(agent.Call{Kind: agent.Fetch, Input: "https://unlisted.example/"})
	if anywhere.Verdict == agent.Allow && !slices.ContainsFunc(anywhere.Parts, func(part agent.Part) bool { return part.Rule != nil }) {
		rule := prove.DefaultRule("", document.Start(file.Path))
		uses = append(uses, Use{Origin: agent.Origin{Name: "*"}, Kind: agent.Hosts, Subject: rule.Text, Span: rule.Span})
	}
	return uses
}
