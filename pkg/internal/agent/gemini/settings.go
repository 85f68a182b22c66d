package gemini

import (
	"cmp"
	"maps"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/dotenv"
	"github.com/permgate/permgate/pkg/internal/agent/keys"
	"github.com/permgate/permgate/pkg/internal/agent/ranked"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/lazy"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// list is one of the lists under "tools".
type list struct {
	key      string
	verdict  agent.Verdict
	priority int
}

// Priorities are in thousandths. A policy file's own are added to those of its kind.
const (
	userPolicies  = 4000
	adminPolicies = 5000
	// closes is how far below a list the deny of all that it does not name stands.
	closes = 10
)

var (
	excludeList = list{"exclude", agent.Deny, 4400}
	confirmList = list{"confirmationRequired", agent.Ask, 4350}
	allowedList = list{"allowed", agent.Allow, 4300}
	coreList    = list{"core", agent.Allow, 4250}
)

func (r *reading) readSettings(root *document.Node) {
	root = r.expandVariables(root)
	r.Walk(root)
	r.File.Lists = r.anchors(root)
	// On a tie a policy file comes before the lists.
	r.readPolicies(root.Get("adminPolicyPaths"), adminPolicies)
	r.readPolicies(root.Get("policyPaths"), userPolicies)
	tools := root.Get("tools")
	for _, each := range []list{excludeList, confirmList, allowedList, coreList} {
		r.readList(tools.Member(each.key), each)
	}
	if core := tools.Member(coreList.key); core.Value != nil && !core.Value.Is(document.Null) {
		r.Add(keys.Limit("tools.core", core.Key.Span))
		r.client.hasCore = true
	}
	mode := cmp.Or(root.Get("general", "defaultApprovalMode"), tools.Get("approvalMode")).Str()
	r.client.settings = root.Only("mcpServers", "mcp", "context")
	r.client.mode = cmp.Or(map[string]string{"auto_edit": autoEdit, plan: plan}[mode], "default")
}

// anchors says where a guard that is gone would have stood.
func (r *reading) anchors(root *document.Node) map[agent.Verdict]finding.Span {
	anchors := map[agent.Verdict]finding.Span{}
	maps.Copy(anchors, r.File.Lists)
	if key := cmp.Or(root.Member("policyPaths").Key, root.Member("tools").Key); key != nil && key.Span.Line > 0 {
		anchors[agent.Ask], anchors[agent.Deny] = key.Span, key.Span
	}
	return anchors
}

var withArguments = lazy.Regexp(`(?s)^([\w-]+)\((.*)\)$`)

func (r *reading) readList(member document.Member, l list) {
	key := "tools." + l.key
	entries := member.Value.Elements()
	if member.Value == nil || member.Value.Is(document.Null) {
		return
	}
	r.File.ReportSecrets(member.Value)
	if !member.Value.Is(document.Array) {
		r.Report(agent.Invalid, member.Value.Span, key, "is not a list; Gemini CLI reads a string letter by letter, so a * in it stands for every tool", "put the entries in [ ]")
		if strings.Contains(member.Value.Str(), "*") {
			entries = []*document.Node{{Kind: document.String, Text: "*", Span: member.Value.Span}}
		}
	}
	for _, entry := range entries {
		rule := agent.OrderedRule{Tool: entry.Text, Action: l.verdict}
		if l == coreList {
			rule.Options = coreList.key
		}
		parts := withArguments().FindStringSubmatch(entry.Text)
		switch {
		case entry.Str() == "":
			r.Report(agent.Invalid, entry.Span, key, "holds an entry that is not a tool's name; Gemini CLI does not start", "remove it")
			continue
		case parts == nil:
		case l.verdict != agent.Allow:
			r.Report(agent.DeadRule, entry.Span, entry.Text, "guards nothing, as "+key+" takes only whole tools",
				"write a [[rule]] with commandPrefix and a priority above 400 in a policy file, and name that file under policyPaths")
			continue
		case parts[1] != shellTool && parts[1] != "ShellTool":
			rule.Tool = parts[1] // it allows the whole tool
		default:
			r.client.narrowsShell = r.client.narrowsShell || l == allowedList
			if rule.Tool, rule.Pattern = shellTool, parts[2]; parts[2] == "" {
				continue
			}
		}
		if rule.Tool == "ShellTool" {
			rule.Tool = shellTool
		}
		ranked.Add(r.File, rule, entry.Span)
	}
}

var variable = lazy.Regexp(`\$(?:(\w+)|\{([^}:]+)(?::-([^}]*))?\})`)

// expandVariables fills in each $NAME that the repository's own .env or a default gives a value. Such a variable is a grant.
func (r *reading) expandVariables(root *document.Node) *document.Node {
	if root == nil || !strings.Contains(root.Canonical(), "$") {
		return root
	}
	variables := dotenv.Nearest(r.Source, r.File.Dir, folder)
	var expand func(node *document.Node, isCommand bool) *document.Node
	expand = func(node *document.Node, isCommand bool) *document.Node {
		filled := *node
		filled.Items = collect.Map(node.Items, func(item *document.Node) *document.Node { return expand(item, isCommand) })
		filled.Members = collect.Map(node.Members, func(m document.Member) document.Member {
			return document.Member{Key: m.Key, Value: expand(m.Value, isCommand || node == root && wordlist.Has("hooks mcpServers", m.Key.Text))}
		})
		filled.Text = variable().ReplaceAllStringFunc(node.Text, func(reference string) string {
			parts := variable().FindStringSubmatch(reference)
			set := variables.Member(parts[1] + parts[2])
			if set.Key != nil {
				if !r.build(len(set.Value.Text), node.Span) {
					return reference
				}
				r.Add(keys.Setting(keys.Path{"env", set.Key.Text}, set, keys.Group{Class: keys.Grants, Effect: "is filled into " + r.File.Path}))
			}
			switch {
			case isCommand: // the script follower reads such variables itself
			case set.Key != nil:
				return set.Value.Text
			case strings.Contains(reference, ":-"):
				return parts[3]
			}
			return reference
		})
		return &filled
	}
	return expand(root, false)
}
