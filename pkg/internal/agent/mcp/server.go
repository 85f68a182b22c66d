package mcp

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/script"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// AddServers appends to file an Item for each live server, and the servers'
// problems, their plaintext secrets included. servers maps names to servers in
// any client's shape, or is a list of such maps. file's Agent and Dir must be set.
func AddServers(source agent.Source, file *agent.File, servers *document.Node) {
	newReading(source, file, "").addAll(servers)
}

// AddPluginServers is AddServers for a Claude Code plugin whose folder is pluginRoot.
func AddPluginServers(source agent.Source, file *agent.File, servers *document.Node, pluginRoot string) {
	newReading(source, file, pluginRoot).addAll(servers)
}

const (
	maxNameLength = 512
	// maxCommands bounds the wrappers and shell commands that the audit of one server looks into.
	maxCommands = 64
)

// reading holds what the servers of one file share.
type reading struct {
	source  agent.Source
	file    *agent.File
	dialect agent.ServerDialect
	// root is the whole file, where some clients keep inputs and approvals. It may be nil.
	root     *document.Node
	follower *script.Follower
	names    map[string]int
	// allowed holds the entries of Gemini's mcp.allowed, which approve a server's tools as well as its start.
	allowed map[string]*document.Node
	// Each of these is filled when it is first needed.
	inputs       map[string]*document.Node
	dependencies map[string]map[string]bool
	layers       func() string
	// searched counts the bytes of layers that have been looked through.
	searched int
}

func newReading(source agent.Source, file *agent.File, pluginRoot string) *reading {
	r := &reading{
		source: source, file: file, dialect: source.Agents.Named(file.Agent).Servers, follower: NewFollower(source, file),
		names: map[string]int{}, allowed: map[string]*document.Node{}, dependencies: map[string]map[string]bool{},
	}
	r.layers = sync.OnceValue(r.otherLayers)
	if pluginRoot != "" {
		r.follower.Folders["CLAUDE_PLUGIN_ROOT"] = pluginRoot
	}
	if file.Document != nil {
		r.root = file.Document.Root()
	}
	for _, entry := range r.root.Get("mcp", "allowed").Elements() {
		r.allowed[entry.Str()] = entry
	}
	for _, item := range file.Items {
		if item.Kind == agent.Server {
			r.names[item.Name]++
		}
	}
	return r
}

func (r *reading) addAll(servers *document.Node) {
	switch {
	case servers == nil || servers.Is(document.Null):
	case servers.Is(document.Object):
		for _, member := range servers.LiveFields() {
			if !isComment(member) {
				r.add(member.Key, member.Value)
			}
		}
	case servers.Is(document.Array):
		for _, element := range servers.Items {
			switch {
			case element.Is(document.String): // it names a server that is defined elsewhere
			case element.Get("name").Is(document.String):
				r.add(element.Get("name"), element)
			default:
				r.addAll(element)
			}
		}
	default:
		r.file.Problems = append(r.file.Problems, agent.Problem{
			Kind: agent.Invalid, Span: servers.Span, Subject: r.file.Path,
			Message: fmt.Sprintf("the MCP servers are %s, not an object", servers.Kind),
			Fix:     "map each server's name to its definition",
		})
	}
}

// server is one server while it is being read.
type server struct {
	*reading
	// raw is the definition as written. Whatever is shown comes from masked.
	raw, masked *document.Node
	item        agent.Item
	subject     string
	// dir is the repository folder that it runs in, as far as that is known.
	dir     string
	reached map[agent.Capability]bool
	// said holds the messages reported, so that a cause that is spelled twice is reported once.
	said   map[string]bool
	budget int
}

func (r *reading) add(key, definition *document.Node) {
	// Every message repeats the name.
	if len(key.Text) > maxNameLength {
		r.file.Reject(&document.Error{Span: key.Span, Message: fmt.Sprintf("a server's name exceeds the limit of %d bytes", maxNameLength)}, "")
		return
	}
	definition = withReferences(definition)
	s := &server{reading: r, raw: definition, masked: secret.MaskTree(definition), reached: map[agent.Capability]bool{}, said: map[string]bool{}, budget: maxCommands}
	s.item = agent.Item{Identity: agent.Identity{Kind: agent.Server, Name: secret.Mask(key.Text)}, Span: key.Span, Grants: true}
	caveat := ""
	claimedOff, off := r.switchedOff(definition)
	if claimedOff && !off {
		caveat = "; this client is not known to obey the flag that disables it"
	} else if off && r.enabledElsewhere(key.Text) {
		off, caveat = false, "; it is disabled here, but the client merges in settings that may enable it"
	}
	if !off {
		s.item.Name = r.distinct(s.item.Name)
	}
	s.subject = s.item.Subject(r.file.Path)
	if matches := secret.Find(key.Text); len(matches) > 0 {
		s.reportLiteral(secret.Leak{Node: key, Match: matches[0]})
	}
	if off {
		s.item.Grants = false
		r.file.Disabled = append(r.file.Disabled, s.item)
	}
	if off || !s.checkShape() {
		s.checkSecrets(false)
		return
	}
	tracer := s.tracer()
	s.dir = tracer.Dirs[0]
	reviewed := s.reviewed(definition)
	s.item.Definition, s.item.Digest = secret.MaskNested(reviewed).Canonical(), digest.Value(reviewed)
	s.item.SameDigests = collect.Map(s.respellings(), func(other *document.Node) string { return digest.Value(s.reviewed(other)) })

	words, command := commandOf(s.masked)
	s.inspect(words)
	for _, url := range urlsOf(s.masked) {
		s.checkEndpoint(word{url.Text, url.Span}, false)
	}
	s.checkSettings()
	s.checkSecrets(true)
	s.checkApprovals()
	s.follow(tracer)
	s.describe(command)
	s.item.Origins = s.origins(words)
	s.item.Effect += caveat
	r.file.Items = append(r.file.Items, s.item)
}

// distinct numbers a name that the file uses again under another root key, since a name identifies an approval.
func (r *reading) distinct(name string) string {
	for r.names[name]++; r.names[name] > 1; r.names[name]++ {
		name += "#" + strconv.Itoa(r.names[name])
	}
	return name
}

// checkShape reports what no client accepts, and whether there is a server to read.
func (s *server) checkShape() bool {
	wrong := func(node *document.Node, what, want string) {
		s.report(agent.Invalid, node.Span, fmt.Sprintf("%s of %s is %s, not %s", what, s.subject, node.Kind, want), "make it "+want)
	}
	if !s.raw.Is(document.Object) {
		wrong(s.raw, "the definition", "an object")
		return false
	}
	if command := s.raw.Get("command"); command.Is(document.Bool) || command.Is(document.Number) {
		wrong(command, "the command", "a string")
	}
	if args := s.raw.Get("args"); args != nil && !args.Is(document.Array) && !args.Is(document.Null) {
		wrong(args, `"args"`, "a list")
	}
	for _, key := range []string{"env", "headers"} {
		if node := s.raw.Get(key); node != nil && !node.Is(document.Object) && !node.Is(document.Null) && !node.Is(document.Array) {
			wrong(node, strconv.Quote(key), "an object")
		}
	}
	return true
}

// reviewed returns what the digest covers: the definition without the keys that
// clients add and drop at will, and with the VS Code inputs that it refers to.
func (s *server) reviewed(definition *document.Node) *document.Node {
	definition = definition.Without(func(member document.Member) bool {
		value := member.Value
		switch member.Key.Text {
		case "disabled", "enabled":
			return value.Is(document.Bool)
		case "trust":
			return value.Is(document.Bool) && !value.IsTrue()
		case "args", "env", "environment", "headers", "autoApprove", "alwaysAllow", "disabledTools":
			return value.IsContainer() && len(value.Items)+len(value.Members) == 0
		}
		return false
	})
	if inputs := s.usedInputs(); len(inputs) > 0 {
		return document.ListOf(append([]*document.Node{definition}, inputs...)...)
	}
	return definition
}

// respellings returns the definition with and without a type that the client would assume anyway.
func (s *server) respellings() []*document.Node {
	assumed := "stdio"
	if hasCommand := s.raw.Get("command") != nil; hasCommand == (len(urlsOf(s.raw)) > 0) || !hasCommand && !s.dialect.AssumesHTTP {
		return nil
	} else if !hasCommand {
		assumed = "http"
	}
	untyped := s.raw.Without(func(member document.Member) bool { return member.Key.Text == "type" })
	switch given := s.raw.Get("type"); {
	case given == nil:
		return []*document.Node{document.ObjectOf(append(slices.Clip(untyped.Members), document.Field("type", document.Plain(assumed)))...)}
	case given.Str() == assumed:
		return []*document.Node{untyped}
	}
	return nil
}

func (s *server) describe(command string) {
	var does, run []string
	if command != "" {
		does, run = append(does, "runs "+command), append(run, command)
	}
	for _, url := range urlsOf(s.masked) {
		does, run = append(does, "connects to "+url.Text), append(run, url.Text)
	}
	if len(run) == 0 {
		does = []string{"enables a server that is defined elsewhere"}
	}
	s.item.Run = secret.Mask(strings.Join(run, " and "))
	s.item.Effect = strings.Join(does, " and ")
}

// reach records a capability, once.
func (s *server) reach(kind agent.CapabilityKind, name string, risk agent.ProblemKind) {
	capability := agent.Capability{Kind: kind, Name: name, Risk: risk}
	if !s.reached[capability] {
		s.reached[capability] = true
		s.item.Reach = append(s.item.Reach, capability)
	}
}

func (s *server) report(kind agent.ProblemKind, span finding.Span, message, fix string) {
	s.raise(agent.Problem{Kind: kind, Span: span, Message: message, Fix: fix})
}

func (s *server) raise(problem agent.Problem) {
	problem.Subject = s.subject
	if s.said[problem.Message] {
		return
	}
	s.said[problem.Message] = true
	switch problem.Kind {
	case agent.MCPUnpinned:
		problem.Cause = "a team pins all of its servers or none"
	case agent.MCPTokenInArgs:
		problem.Cause = "a secret of " + s.subject
	default: // servers often share a flag
		problem.Cause = cmp.Or(problem.Cause, strings.ReplaceAll(problem.Message, s.subject, "a server"))
	}
	s.file.Problems = append(s.file.Problems, problem)
	if !problem.Quiet && slices.Contains([]agent.ProblemKind{agent.MCPBroadPath, agent.MCPShell, agent.MCPPrivileged}, problem.Kind) {
		s.item.Tier = tier.Destructive
	}
}
