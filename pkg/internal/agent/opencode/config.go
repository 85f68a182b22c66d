package opencode

import (
	"cmp"
	"slices"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/lastmatch"
	"github.com/permgate/permgate/pkg/internal/code/script"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

const refusesToStart = "OpenCode stops with an error"

// reading is one file being read.
type reading struct {
	*lastmatch.Reading
	// substitutes says whether {env:} and {file:} are replaced in this kind of file.
	substitutes bool
}

// object reports whether a member holds an object, and rejects the file if not.
func (r *reading) object(key string, member document.Member) bool {
	if !member.Value.Is(document.Object) {
		r.Reject(member.Value, "%s is %s, not an object", key, member.Value.Kind)
	}
	return member.Value.Is(document.Object)
}

// members returns those of a member's object, and rejects the file if it holds anything else.
func (r *reading) members(key string, member document.Member) []document.Member {
	r.object(key, member)
	return lastmatch.Members(member.Value)
}

// loadJSON returns the file's root, or nil where it has none that can be relied on.
func (r *reading) loadJSON() *document.Node {
	r.substitutes = true
	data, ok := r.Source.Load(r.File)
	if !ok || len(data) == 0 {
		return nil
	}
	if reshaped, parses := reshapes(data); reshaped {
		r.File.ReviewWhole(digest.Text(string(data)), "has {env:} or {file:} outside a string, where it can add, hide or change any rule")
		if !parses {
			return nil
		}
	} else {
		r.readJoinedReferences(string(data))
	}
	return r.Source.LoadJSON(r.File, document.JSONC, refusesToStart)
}

func (r *reading) readConfig() {
	root := r.loadJSON()
	if root == nil {
		return
	}
	r.RulesAt(cmp.Or(root.Member("permission").Key, root.Member("tools").Key))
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
	r.readReferringKeys("", root)
	// Servers report their own secrets.
	r.File.ReportSecrets(root.Without(func(m document.Member) bool { return m.Key.Text == "mcp" }))
}

// itemLike returns the file's item with the same identity, or nil.
func (r *reading) itemLike(item agent.Item) *agent.Item {
	if i := slices.IndexFunc(r.File.Items, func(other agent.Item) bool { return other.Identity == item.Identity }); i >= 0 {
		return &r.File.Items[i]
	}
	return nil
}

// attachSinceV2 is File.Attach for scripts that version 1 of the manifest did not watch.
func (r *reading) attachSinceV2(item *agent.Item) func(script.Result, error) {
	return func(found script.Result, err error) {
		found.Scripts = slices.Clone(found.Scripts)
		for i := range found.Scripts {
			found.Scripts[i].Since = format.V2
		}
		r.File.Attach(item)(found, err)
	}
}

// renamed returns a member under another key, in the same place.
func renamed(member document.Member, name string) document.Member {
	key := *member.Key
	key.Text = name
	return document.Member{Key: &key, Value: member.Value}
}

func (r *reading) addSection(agentName string, stage lastmatch.Stage, block lastmatch.Block) {
	if len(block) > 0 {
		r.Sections = append(r.Sections, lastmatch.Section{Agent: agentName, Stage: stage, Block: block})
	}
}

func (r *reading) readAgents(agents document.Member, stage lastmatch.Stage) {
	for _, member := range r.members(agents.Key.Text, agents) {
		key := agents.Key.Text + "." + member.Key.Text
		switch {
		case !r.object(key, member):
		case member.Key.Text == "" || r.holdsReference(member.Key.Text):
			r.addReferringRule(key, member)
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
			r.AddGuard(agent.Grant(key, member, secondFormat))
		case wordlist.Has(harmlessAgentKeys, member.Key.Text):
			r.readInclusions(key, member)
		default:
			r.Add(agent.Unknown(key, member))
		}
	}
	return tools.Merge(permission)
}

const secondFormat = "holds rules in the V2 format, which OpenCode 1 refuses and permgate does not evaluate"

// actionOnly lists the tools whose rule cannot be a map of patterns.
const actionOnly = "todowrite question webfetch websearch doom_loop"

func (r *reading) readPermission(agentName, key string, permission document.Member) lastmatch.Block {
	object := permission.Value
	if object.Is(document.String) {
		everything := []document.Member{renamed(permission, "*")}
		object = &document.Node{Kind: document.Object, Members: everything, Start: object.Start, End: object.End}
	} else if !r.object(key, permission) {
		return nil
	}
	for _, member := range lastmatch.Members(object) {
		if member.Value.Is(document.Object) && wordlist.Has(actionOnly, member.Key.Text) {
			r.Reject(member.Key, "%s.%s takes one action, not a map of patterns", key, member.Key.Text)
		}
	}
	return lastmatch.ReadBlock(agentName, object, func(tool string, member document.Member, bare bool) (agent.Verdict, bool) {
		name := key + "." + tool
		if !bare {
			name += "." + member.Key.Text
		}
		if r.holdsReference(tool) || r.holdsReference(member.Key.Text) || r.holdsReference(member.Value.Str()) {
			r.addReferringRule(name, member)
		}
		action, ok := lastmatch.Action(member.Value)
		switch {
		case r.holdsReference(member.Value.Str()):
			return agent.Allow, true // the reading that allows most
		case !ok:
			r.Reject(member.Value, "the action of %s is not allow, ask or deny", name)
		}
		return action, ok
	})
}

// readTools reads the legacy map of tools to true or false, in which write and patch mean edit.
func (r *reading) readTools(agentName, key string, tools document.Member) lastmatch.Block {
	valid := *tools.Value
	valid.Members = nil
	for _, member := range r.members(key, tools) {
		if !member.Value.Is(document.Bool) {
			r.Reject(member.Value, "%s.%s is %s, not true or false", key, member.Key.Text, member.Value.Kind)
			continue
		}
		if r.holdsReference(member.Key.Text) {
			r.addReferringRule(key+"."+member.Key.Text, member)
		}
		if wordlist.Has("write patch", member.Key.Text) {
			member = renamed(member, "edit")
		}
		valid.Members = append(valid.Members, member)
	}
	return lastmatch.ReadBlock(agentName, &valid, func(_ string, member document.Member, _ bool) (agent.Verdict, bool) {
		if member.Value.IsTrue() {
			return agent.Allow, true
		}
		return agent.Deny, true
	})
}
