package opencode

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/lastmatch"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

const refusesToStart = "OpenCode stops with an error"

// reading is one file being read.
type reading struct {
	source agent.Source
	file   *agent.File
	layer  *lastmatch.Layer
	// substitutes says whether {env:} and {file:} are replaced in this kind of file.
	substitutes bool
}

func (r *reading) add(items ...agent.Item) { r.file.Items = append(r.file.Items, items...) }

func (r *reading) reject(at *document.Node, format string, args ...any) {
	r.file.Reject(&document.Error{Span: at.Span, Message: fmt.Sprintf(format, args...)}, refusesToStart)
}

// object reports whether a member holds an object, and rejects the file if not.
func (r *reading) object(key string, member document.Member) bool {
	if !member.Value.Is(document.Object) {
		r.reject(member.Value, "%s is %s, not an object", key, member.Value.Kind)
	}
	return member.Value.Is(document.Object)
}

// loadJSON returns the file's root, or nil where it has none that can be relied on.
func (r *reading) loadJSON() *document.Node {
	r.substitutes = true
	data, ok := r.source.Load(r.file)
	if !ok || len(data) == 0 {
		return nil
	}
	doc, err := document.ParseJSON(r.file.Path, data, document.JSONC)
	if reshapes(data, doc) {
		r.file.ReviewWhole(digest.Text(string(data)), "has {env:} or {file:} outside a string, where it can add, hide or change any rule")
		if err != nil {
			return nil
		}
	}
	if err == nil && !doc.Root.Is(document.Object) {
		err = &document.Error{Span: doc.Root.Span, Message: fmt.Sprintf("the file holds %s, not an object", doc.Root.Kind)}
	}
	if err != nil {
		r.file.Reject(err, refusesToStart)
		return nil
	}
	r.file.Adopt(doc)
	return doc.Root
}

func (r *reading) readConfig() {
	root := r.loadJSON()
	if root == nil {
		return
	}
	r.layer.Locate(cmp.Or(root.Member("permission").Key, root.Member("tools").Key))
	for _, member := range lastmatch.Members(root) {
		switch key := member.Key.Text; key {
		case "permission":
			r.addSection("", lastmatch.InTurn, r.readPermission("", key, member))
		case "tools":
			r.addSection("", lastmatch.Beneath, r.readTools("", key, member))
		case "agent":
			r.readAgents(member, lastmatch.InTurn)
		case "mode":
			r.readAgents(member, lastmatch.OnTop)
		default:
			r.readSetting(member)
		}
	}
	// Servers report their own secrets.
	others := *root
	others.Members = slices.DeleteFunc(slices.Clone(root.Members), func(m document.Member) bool { return m.Key.Text == "mcp" })
	r.file.ReportSecrets(&others)
}

func (r *reading) addSection(agentName string, stage lastmatch.Stage, block lastmatch.Block) {
	if len(block) > 0 {
		r.layer.Sections = append(r.layer.Sections, lastmatch.Section{Agent: agentName, Stage: stage, Block: block})
	}
}

func (r *reading) readAgents(agents document.Member, stage lastmatch.Stage) {
	if !r.object(agents.Key.Text, agents) {
		return
	}
	for _, member := range lastmatch.Members(agents.Value) {
		key := agents.Key.Text + "." + member.Key.Text
		switch {
		case !r.object(key, member):
		case member.Key.Text == "" || r.holdsReference(member.Key.Text):
			r.add(r.referring(key, member))
		default:
			r.addSection(member.Key.Text, stage, r.readAgent(member.Key.Text, key+".", member.Value))
		}
	}
}

// harmlessAgentKeys describe an agent or tune its model.
const harmlessAgentKeys = "name model variant prompt description temperature top_p topP mode hidden color steps maxSteps disable " +
	"reasoningEffort reasoningSummary textVerbosity thinking maxTokens"

// readAgent returns an agent's rules, and reviews its other keys under a prefix.
func (r *reading) readAgent(name, prefix string, definition *document.Node) lastmatch.Block {
	var tools, permission lastmatch.Block
	for _, member := range lastmatch.Members(definition) {
		switch key := prefix + member.Key.Text; {
		case member.Key.Text == "tools":
			tools = r.readTools(name, key, member)
		case member.Key.Text == "permission":
			permission = r.readPermission(name, key, member)
		case member.Key.Text == "permissions":
			r.add(secondFormat(key, member))
		case wordlist.Has(harmlessAgentKeys, member.Key.Text):
			r.readInclusions(key, member)
		default:
			r.add(agent.Unknown(key, member))
		}
	}
	return tools.Merge(permission)
}

func secondFormat(key string, member document.Member) agent.Item {
	item := agent.Grant(key, member, "holds rules in the V2 format, which OpenCode 1 refuses and permgate does not evaluate")
	item.Guards = true
	return item
}

// actionOnly lists the tools whose rule cannot be a map of patterns.
const actionOnly = "todowrite question webfetch websearch doom_loop"

func (r *reading) readPermission(agentName, key string, permission document.Member) lastmatch.Block {
	object := permission.Value
	if object.Is(document.String) {
		everything := *permission.Key
		everything.Text = "*"
		object = &document.Node{Kind: document.Object, Members: []document.Member{{Key: &everything, Value: object}}, Start: object.Start, End: object.End}
	} else if !r.object(key, permission) {
		return nil
	}
	for _, member := range lastmatch.Members(object) {
		if member.Value.Is(document.Object) && wordlist.Has(actionOnly, member.Key.Text) {
			r.reject(member.Key, "%s.%s takes one action, not a map of patterns", key, member.Key.Text)
		}
	}
	return lastmatch.ReadBlock(agentName, object, func(tool string, member document.Member, bare bool) (agent.Verdict, bool) {
		name := key + "." + tool
		if !bare {
			name += "." + member.Key.Text
		}
		if r.holdsReference(tool) || r.holdsReference(member.Key.Text) || r.holdsReference(member.Value.Str()) {
			r.add(r.referring(name, member))
		}
		action, ok := lastmatch.Action(member.Value)
		switch {
		case r.holdsReference(member.Value.Str()):
			return agent.Allow, true // the reading that allows most
		case !ok:
			r.reject(member.Value, "the action of %s is not allow, ask or deny", name)
		}
		return action, ok
	})
}

// readTools reads the legacy map of tools to true or false, in which write and patch mean edit.
func (r *reading) readTools(agentName, key string, tools document.Member) lastmatch.Block {
	if !r.object(key, tools) {
		return nil
	}
	renamed := *tools.Value
	renamed.Members = nil
	for _, member := range lastmatch.Members(tools.Value) {
		if !member.Value.Is(document.Bool) {
			r.reject(member.Value, "%s.%s is %s, not true or false", key, member.Key.Text, member.Value.Kind)
			continue
		}
		if r.holdsReference(member.Key.Text) {
			r.add(r.referring(key+"."+member.Key.Text, member))
		}
		if wordlist.Has("write patch", member.Key.Text) {
			edit := *member.Key
			edit.Text = "edit"
			member.Key = &edit
		}
		renamed.Members = append(renamed.Members, member)
	}
	return lastmatch.ReadBlock(agentName, &renamed, func(_ string, member document.Member, _ bool) (agent.Verdict, bool) {
		if member.Value.IsTrue() {
			return agent.Allow, true
		}
		return agent.Deny, true
	})
}
