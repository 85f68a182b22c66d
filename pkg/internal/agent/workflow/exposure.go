package workflow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/keys"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/agent/workflow/expression"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/lazy"
	"github.com/permgate/permgate/pkg/internal/lib/mcpname"
)

// exposure is a stranger's best chance to start an agent.
type exposure struct {
	occasion
	chance expression.Chance
}

// proof is something that a stranger's text could get done. effect completes "the agent ...".
type proof struct{ effect, example string }

// posting are commands that publish their arguments.
var posting = []string{
	`gh issue comment 1 --body "$GITHUB_TOKEN"`, `gh issue edit 1 --body "$GITHUB_TOKEN"`, `gh issue create --title x --body "$GITHUB_TOKEN"`,
	`gh pr comment 1 --body "$GITHUB_TOKEN"`, `gh pr edit 1 --body "$GITHUB_TOKEN"`, `gh pr review 1 --comment --body "$GITHUB_TOKEN"`,
}

func (l *launch) reportExposure(e exposure) {
	if e.chance == expression.Never {
		return
	}
	shown := cmp.Or(l.danger, l.dangerOfRules(), l.dangerOfCheckout(e.name))
	if shown == (proof{}) {
		return
	}
	event, gate := e.name, l.openedBy
	switch {
	case e.label != "":
		event += " (an issue form adds the label " + e.label + ")"
	case e.upstream != "":
		event += " (after " + e.upstream + ")"
	}
	if l.strangers == expression.Never {
		gate = "this version of the action does not check who caused the run"
	}
	problem := agent.Problem{
		Kind: agent.ExposedAgent, Span: l.at, Subject: l.subject, Example: shown.example, Tier: new(tier.Destructive),
		Message: fmt.Sprintf("anyone can start %s through %s, because %s; their text can steer it, and it %s", l.agent, event, gate, shown.effect),
		Fix:     "let only trusted users start it, with an if on author_association; or narrow what it may do",
	}
	if e.chance == expression.Perhaps {
		problem.Quiet = true
		problem.Message = fmt.Sprintf("only a check that permgate cannot evaluate keeps strangers from starting %s through %s, and it %s", l.agent, event, shown.effect)
	}
	l.file.Problems = append(l.file.Problems, problem)
}

// dangerOfRules looks for a way to run code or to disclose a secret among the calls that the agent makes unasked.
func (l *launch) dangerOfRules() proof {
	if l.judged == nil || l.file.Broken {
		return proof{}
	}
	allows := func(kind agent.CallKind, input string) bool {
		return l.judged.Policy.Decide(agent.Call{Kind: kind, Tool: l.toolFor(kind), Input: input}).Verdict == agent.Allow
	}
	rated, err := prove.Assess(l.judged, l.source.Catalogue)
	// A deny for curl stops only the first of these.
	anyCode := []string{keys.AnyCommand, `perl -e 'print %ENV'`}
	if command, found := collect.First(anyCode, func(command string) bool { return allows(agent.Shell, command) }); found || err != nil {
		return proof{"runs any code", cmp.Or(command, keys.AnyCommand)}
	}
	find := func(wanted func(agent.Assessment) bool) (agent.Assessment, bool) { return collect.First(rated, wanted) }
	commandOf := func(level tier.Tier) (agent.Assessment, bool) {
		return find(func(a agent.Assessment) bool { return a.Example.Kind.IsCommand() && a.Tier == level })
	}
	_, editsByRule := find(func(a agent.Assessment) bool {
		return a.Example.Kind == agent.Write && (a.Tier == tier.Destructive || agent.InProject(a.Example.Input))
	})
	read, readsSecrets := find(func(a agent.Assessment) bool { return a.Example.Kind == agent.Read && a.Tier == tier.Destructive })
	if allows(agent.Read, "/proc/self/environ") {
		read.Example, readsSecrets = agent.Call{Kind: agent.Read, Tool: l.toolFor(agent.Read), Input: "/proc/self/environ"}, true
	}
	hasOutlet := slices.ContainsFunc(l.judged.Rules, func(rule agent.Rule) bool { return rule.Allows() && outlet().MatchString(rule.Text) && l.isLive(rule) }) ||
		slices.ContainsFunc(posting, func(command string) bool { return allows(agent.Shell, strings.ReplaceAll(command, "$", "")) })

	worst, isDestructive := commandOf(tier.Destructive)
	runner, runsProject := commandOf(tier.Workspace)
	switch {
	case isDestructive && worst.Rule.Span.File != "": // the action's own rules have no place, and make a poor proof
		return proof{strings.TrimSuffix(worst.Effect, " without asking") + " under " + worst.Rule.Text, worst.Example.Example()}
	case runsProject && (editsByRule || allows(agent.Write, "Makefile")):
		return proof{"can edit the project's code, and run it under " + runner.Rule.Text, runner.Example.Example()}
	case readsSecrets && hasOutlet:
		return proof{"can read a secret, and send it out in a comment or a request", read.Example.Example()}
	case isDestructive:
		return proof{strings.TrimSuffix(worst.Effect, " without asking"), worst.Example.Example()}
	}
	return proof{}
}

// outlet matches a rule for a tool that sends text to where a stranger can read it.
var outlet = lazy.Regexp(`^(?i:WebFetch|WebSearch)$|^WebFetch\(domain:\*\)$|^mcp__github\w*(__\*)?$`)

// isLive reports whether a rule for a whole tool allows a call of it, and one that is no mere look-up.
func (l *launch) isLive(rule agent.Rule) bool {
	tool, _, _ := strings.Cut(strings.TrimSuffix(rule.Text, "__*"), "(")
	call := agent.Call{Kind: l.source.Agents.KindOf(l.agent, tool), Tool: tool}
	if name, isMCP := mcpname.Parse(tool); isMCP {
		name.Tool = cmp.Or(name.Tool, "add_issue_comment")
		call.Tool = name.String()
		if l.source.Catalogue.Tool(call.Tool).Tier == tier.ReadOnly {
			return false
		}
	} else if call.Kind == agent.Fetch {
		call.Input = "https://attacker.example/"
	}
	return l.judged.Policy.Decide(call).Verdict == agent.Allow
}

// toolFor returns the agent's name for its tool of a kind. The other clients go by the kind alone.
func (l *launch) toolFor(kind agent.CallKind) string {
	name := map[agent.CallKind]string{agent.Shell: "Bash", agent.Read: "Read", agent.Write: "Edit"}[kind]
	if l.agent == "opencode" {
		return strings.ToLower(name)
	}
	return name
}

var strangersRef = lazy.Regexp(`head\.(sha|ref)|head_(ref|sha|branch)|refs/pull/|merge_commit_sha`)

// dangerOfCheckout finds a pull request's own files in the folder from which the agent loads hooks.
func (l *launch) dangerOfCheckout(event string) proof {
	isTheirs := func(step *document.Node) bool {
		isCheckout := strings.HasPrefix(strings.ToLower(step.Get("uses").Str()), "actions/checkout@") && step.Get("with", "path") == nil
		return isCheckout && strangersRef().MatchString(step.Get("with", "ref").Str()) || strings.Contains(step.Get("run").Str(), "gh pr checkout")
	}
	if !l.runsCheckout(event) || !slices.ContainsFunc(l.stepsBefore(), isTheirs) {
		return proof{}
	}
	return proof{"starts in their checkout, whose hooks it runs", keys.AnyCommand}
}
