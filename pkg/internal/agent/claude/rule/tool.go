package rule

import (
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/mcpname"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// The client gains tools often, so a name that is missing here still matches the tool of that name.
const (
	promptingTools = " Artifact Bash Edit EnterWorktree ExitPlanMode Monitor MultiEdit NotebookEdit PowerShell REPL" +
		" ShareOnboardingGuide Skill WebFetch WebSearch Workflow Write "
	silentTools = " Agent AskUserQuestion Cd CronCreate CronDelete CronList EndConversation EnterPlanMode ExitWorktree Glob Grep" +
		" ListAgents ListMcpResourcesTool LSP OfferChromeSetup Projects ProposeGoal ProposeSkills PushNotification Read" +
		" ReadMcpResourceDir ReadMcpResourceTool ReadNotifications RefreshMcpTools RemoteTrigger ReportFindings ScheduleWakeup" +
		" SendMessage SendUserFile SendUserMessage ShowOnboardingRolePicker SubagentHandback TaskCreate TaskGet TaskList" +
		" TaskStop TaskUpdate TodoWrite ToolSearch WaitForMcpServers "
	retiredTools = " BashOutput KillBash LS MCPSearch NotebookRead SlashCommand TaskOutput TeamCreate TeamDelete TodoRead "
)

func isKnownTool(name string) bool {
	return wordlist.Has(promptingTools, name) || wordlist.Has(silentTools, name)
}

// Kinds classes the client's tools, by their names in lower case.
var Kinds = map[string]agent.CallKind{
	"bash": agent.Shell, "monitor": agent.Shell, "powershell": agent.PowerShell,
	"read": agent.Read, "glob": agent.Read, "grep": agent.Read,
	"edit": agent.Write, "write": agent.Write, "multiedit": agent.Write, "notebookedit": agent.Write,
	"webfetch": agent.Fetch, "websearch": agent.Fetch,
}

// Call returns a call of one of the client's tools.
func Call(tool, input string) agent.Call {
	return agent.Call{Kind: KindOf(tool), Tool: tool, Input: input}
}

// KindOf classes one of the client's tools.
func KindOf(tool string) agent.CallKind {
	switch {
	case tool == "Bash": // nearly every call, so it skips the table
		return agent.Shell
	case mcpname.Is(tool):
		return agent.MCP
	}
	return Kinds[strings.ToLower(tool)]
}

// Prompts reports whether a call of tool needs approval where no rule matches.
func Prompts(tool string) bool { return !wordlist.Has(silentTools, tool) }

// PathTool returns Read or Edit, whichever's path rules govern tool, or "".
func PathTool(tool string) string {
	switch tool {
	case "Read", "Grep", "Glob", "LSP":
		return "Read"
	case "Edit", "Write", "MultiEdit", "NotebookEdit":
		return "Edit"
	}
	return ""
}

var renamedTools = map[string]string{"Task": "Agent", "KillShell": "TaskStop"}

func isToolName(name string) bool { return IsWord(name, "_-*") }

// IsWord reports whether text is made of ASCII letters, digits and others, and is not empty.
func IsWord(text, others string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune(others, r)
	})
}

var foreignTools = map[string]string{
	"shell": "Bash", "terminal": "Bash", "fetch": "WebFetch", "web_fetch": "WebFetch",
	"readfile": "Read", "read_file": "Read", "view": "Read", "writefile": "Edit", "write_file": "Edit", "update": "Edit",
}

// meantTool returns the tool that a miswritten name stands for, or "".
func meantTool(name string) string {
	for known := range strings.FieldsSeq(promptingTools + silentTools + "Task") {
		if strings.EqualFold(known, name) {
			return known
		}
	}
	return foreignTools[strings.ToLower(name)]
}

func (r *Rule) wholeTool() {
	r.Kind, r.Patterns = WholeTool, []wildcard.Pattern{wildcard.Stars(r.Tool)}
	switch {
	case mcpname.Is(r.Tool):
		r.mcp()
	case strings.Contains(r.Tool, "*"):
		r.ignoreAllowGlob()
	case !isKnownTool(r.Tool):
		r.unknownTool()
	}
}

func (r *Rule) ignoreAllowGlob() {
	if !r.isGuard() {
		r.ignore("is skipped: in allow, a tool name takes * only after mcp__<server>__")
		r.Dead.Advice = "name each tool or server"
	}
}

func (r *Rule) unknownTool() {
	switch meant := meantTool(r.Tool); {
	case meant != "":
		r.ignore("names no tool: the client calls it "+meant, meant+r.Text[len(r.Tool):])
	case wordlist.Has(retiredTools, r.Tool):
		r.Dead = &Dead{Reason: "names a tool that the client no longer has", Quiet: true}
	case r.Tool[0] < 'A' || r.Tool[0] > 'Z':
		r.ignore("names no tool")
		r.Dead.Advice = "write a command as Bash(command *), and an MCP tool as mcp__<server>__<tool>"
	default:
		r.Dead = &Dead{Reason: "names no tool that we know", Advice: "check the name", Quiet: !r.isGuard()}
	}
}

// scopedOther reads a specifier on a tool that has no syntax of its own for one.
func (r *Rule) scopedOther() {
	switch {
	case r.Tool == "Cd":
		r.Kind, r.Patterns = Named, []wildcard.Pattern{wildcard.Stars(r.Specifier)}
	case r.Tool == "Monitor":
		r.ignore("is never consulted: Bash rules govern Monitor", Spell("Bash", r.Specifier))
	case isKnownTool(r.Tool) || strings.Contains(r.Tool, "*"):
		r.ignore("is never consulted: " + r.Tool + " takes no pattern")
		r.Dead.Advice = "write " + r.Tool + " for the whole tool, or delete it"
	default:
		r.unknownTool()
	}
}

// mcpName returns a rule for MCP tools as the client spells their names.
func mcpName(name string) string {
	return strings.Join(collect.Map(strings.Split(name, "*"), mcpname.Plain), "*")
}

func (r *Rule) mcp() {
	name, _ := mcpname.Parse(r.Tool)
	server, tool := name.Server, name.Tool
	hasTool := name.String() == r.Tool
	allTools := wildcard.Stars(r.Tool + "__*")
	switch {
	case server == "":
		r.ignore("names no server")
	case strings.Contains(server, "*"):
		r.ignoreAllowGlob()
	case !hasTool:
		r.Patterns = []wildcard.Pattern{allTools}
	case tool == "":
		r.ignore("names no tool after its server", strings.TrimSuffix(r.Tool, "__"))
	case r.isGuard() && !strings.Contains(tool, "*"):
		// The whole of it may be the name of a server.
		r.Patterns = append(r.Patterns, allTools)
	}
}

func (r *Rule) scopedMCP() {
	const reason = "is skipped: an MCP rule takes no parentheses"
	if r.Specifier == "*" || r.Specifier == "" {
		r.ignore(reason, r.Tool)
		return
	}
	r.ignore(reason)
	r.Dead.Advice = "write " + r.Tool + " for every call, or check the arguments in a PreToolUse hook"
}

func (r *Rule) skill() {
	name := strings.TrimPrefix(r.Specifier, "/")
	pattern := wildcard.Literal(name)
	stem, isPrefix := strings.CutSuffix(name, ":*")
	if !isPrefix {
		stem, isPrefix = strings.CutSuffix(name, " *")
	}
	if isPrefix {
		// The client compares the start of the name, with no word boundary.
		pattern = wildcard.Join(wildcard.Literal(stem), wildcard.Any)
	}
	r.Kind, r.Patterns = Named, []wildcard.Pattern{pattern}
	switch {
	case r.List == agent.Ask:
		if isPrefix {
			name = stem + "*"
		}
		r.ignore("is never consulted: in ask, a skill is named as a parameter", r.with("skill:"+name))
	case !isPrefix && strings.Count(name, "*") == 1 && strings.HasSuffix(name, "*"):
		r.ignore("matches no skill: a * is a wildcard only after a space or a colon", r.with(strings.TrimSuffix(name, "*")+" *"))
	case strings.ContainsAny(stem, "* "):
		r.ignore("matches no skill: only a name, or the start of one, is compared")
	}
}

// parameter reads Tool(field:value), and reports whether the rule has that form.
func (r *Rule) parameter() bool {
	const guardsOnly = "is not read as a parameter rule: those work only in deny and ask"
	field, value, found := strings.Cut(r.Specifier, ":")
	field, value = strings.TrimSpace(field), strings.TrimSpace(value)
	main, others := fields(r.Tool)
	switch {
	case !found || r.Tool == "Bash" && value == "*" && wordlist.Has(" command timeout description ", field):
		// Bash(timeout:*) is also a command prefix, and is meant as one.
		return false
	case field == main && main != "":
		if r.Tool == "WebFetch" {
			return false
		}
		r.ignore("is ignored: "+field+" cannot be matched as a parameter", r.with(value))
	case !wordlist.Has(others, field):
		return false
	case r.Tool == "Bash":
		// The client tries the text as a command too.
		if r.command(); r.isGuard() {
			r.Kind, r.Dead = Parameter, nil
		} else {
			r.suspect(guardsOnly)
		}
	case !r.isGuard():
		r.ignore(guardsOnly)
	case field == "skill" || field == "subagent_type":
		r.Kind, r.Patterns = Named, []wildcard.Pattern{wildcard.Stars(value)}
	default:
		r.Kind = Parameter
	}
	return true
}

// fields returns the input of tool that parameter rules may not match, and those that they may.
func fields(tool string) (main, others string) {
	switch tool {
	case "Bash", "PowerShell", "Monitor":
		return "command", " dangerouslyDisableSandbox description run_in_background timeout "
	case "Read":
		return "file_path", " limit offset pages "
	case "Edit", "Write", "MultiEdit":
		return "file_path", " content new_string old_string replace_all "
	case "NotebookEdit":
		return "notebook_path", " cell_id cell_type edit_mode new_source "
	case "Grep", "Glob":
		return "path", " glob output_mode pattern type "
	case "WebFetch":
		return "url", " prompt "
	case "WebSearch":
		return "", " query "
	case "Skill":
		return "", " args skill "
	case "Agent":
		return "", " description isolation mode model name prompt run_in_background subagent_type "
	}
	return "", ""
}
