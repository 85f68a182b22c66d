package digested

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/mcp"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// cosmetic lists the top-level keys that only change how a client looks. Any other key needs review.
var cosmetic = map[string]string{"gemini": "ui theme", "cursor": "version editor display"}

// readSettings reads a file that is the agent's throughout. root is nil where it could not be loaded.
func readSettings(source agent.Source, file *agent.File, root *document.Node) *document.Node {
	if root == nil {
		return nil
	}
	for _, member := range collect.Where(root.LiveFields(), holdsServers) {
		mcp.AddServers(source, file, member.Value)
	}
	outside := WithoutServers(root)
	addContent(source, file, collect.Where(outside.Members, func(member document.Member) bool {
		return !wordlist.Has("$schema "+cosmetic[file.Agent], member.Key.Text)
	}))
	return outside
}

func holdsServers(m document.Member) bool {
	return m.Key.Text == "mcpServers" || m.Key.Text == "mcp_servers"
}

// WithoutServers returns what Open calls the settings, for a file that is not an editor's.
func WithoutServers(root *document.Node) *document.Node { return root.Without(holdsServers) }

// addContent gives the file one Item for its settings, if it has any.
func addContent(source agent.Source, file *agent.File, settings []document.Member) {
	if len(settings) == 0 {
		return
	}
	raw := &document.Node{Kind: document.Object, Members: settings}
	masked := secret.MaskTree(raw)
	keys := collect.Map(settings, func(member document.Member) string { return secret.Mask(member.Key.Text) })
	item := agent.Item{
		Identity: agent.Identity{Kind: agent.Content, Digest: digest.Value(raw)},
		Span:     settings[0].Key.Span,
		Grants:   true,
		Effect:   "sets " + phrase.Enumerate(slices.Compact(keys)) + " for " + file.Agent + ", whose settings are approved as a whole",
	}
	if node, effect := unguarded(masked); node != nil {
		item.Span, item.Effect, item.Tier = node.Span, effect, tier.Destructive
	}
	tracer := mcp.Tracer{Follower: mcp.NewFollower(source, file), File: file, Item: &item, Dirs: []string{file.Dir}}
	if file.Agent == "cursor" { // early versions run hooks from the folder of hooks.json
		tracer.Dirs = append(tracer.Dirs, path.Dir(file.Path))
	}
	trace(tracer, raw, masked)
	tracer.Finish()
	file.Items = append(file.Items, item)
}

// trace follows the hooks and other commands in settings. masked has the shape of raw.
func trace(tracer mcp.Tracer, raw, masked *document.Node) {
	for i, item := range raw.Items {
		trace(tracer, item, masked.Items[i])
	}
	for i, member := range raw.Members {
		key, value, shown := member.Key.Text, member.Value, masked.Members[i].Value
		switch runs := key == "command" || strings.HasSuffix(key, "Command"); {
		case runs && value.Is(document.String):
			tracer.Line(value.Text, shown.Text)
		case (runs || key == "notify") && value.Is(document.Array):
			tracer.Args(textsOf(value), textsOf(shown))
		case key == "policyPaths" || key == "adminPolicyPaths":
			for _, name := range textsOf(shown) {
				tracer.Loads(name)
			}
		case key == "config_file" && value.Is(document.String): // a Codex subagent's own configuration
			beside := tracer
			beside.Dirs = []string{path.Dir(tracer.File.Path)}
			beside.Loads(shown.Text)
		default:
			trace(tracer, value, shown)
		}
	}
}

func textsOf(list *document.Node) []string {
	return collect.Map(list.Elements(), func(item *document.Node) string { return item.Text })
}

// readStarlark reads Codex's command rules. They are a program, in which any
// string may become part of a rule, so nothing is masked in their digest.
func readStarlark(source agent.Source, file *agent.File) {
	data, ok := source.Load(file)
	if !ok || len(bytes.TrimSpace(data)) == 0 {
		return
	}
	sum, err := digest.Content(source.Files, file.Path)
	if err != nil {
		file.Reject(err, unchecked)
		return
	}
	text := document.NewText(file.Path, data)
	for _, match := range secret.Find(string(data)) {
		file.Problems = append(file.Problems, agent.SecretProblem(match.Name, text.Span(match.Start, match.End)))
	}
	file.ReviewWhole(sum, "decides which commands codex runs outside its sandbox without asking, and is approved as a whole")
}
