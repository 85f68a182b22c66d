package workflow

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/cursor"
	"github.com/permgate/permgate/pkg/internal/agent/workflow/expression"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/lazy"
)

// launch is one start of an agent.
type launch struct {
	*scope
	agent string
	at    finding.Span
	// action is the step's action, without its version. A run line has a command instead.
	action  string
	command *command

	// The rest is filled in by read.

	file *agent.File
	// subject names the item for the start itself.
	subject string
	// given holds the action's inputs, by their names in lower case.
	given map[string]text
	// strangers is the chance that the action lets one start it, and openedBy says why it does.
	strangers expression.Chance
	openedBy  string
	// uncheckedRuns marks a version that does not check who caused a workflow_run.
	uncheckedRuns bool
	// lifted is the flag, input or variable under which every command runs, or nil.
	lifted *agent.Item
	// danger is what a stranger could get done, if the step's values show it. judged is a file whose rules may.
	danger proof
	judged *agent.File
	// runsCheckout says that the agent runs hooks from the working folder on an event.
	runsCheckout func(event string) bool
}

func (s *scope) actionLaunch() []*launch {
	uses := s.step.Get("uses")
	name, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(uses.Str())), "@")
	if !mentionsAgent([]byte(name)) {
		return nil
	}
	name = path.Clean(name)
	known, found := table().Actions[name]
	if !found {
		return nil
	}
	return []*launch{{scope: s, agent: known.Agent, action: cmp.Or(known.Now, name), at: uses.Span}}
}

// version is an action's. It is empty where the workflow does not show it, and then the newest is assumed.
type version struct {
	name string
	// claimed marks one that only the comment beside a commit gives.
	claimed bool
}

var (
	commitID       = lazy.Regexp(`^[[:xdigit:]]{40}$`)
	versionComment = lazy.Regexp(`#.*?\b(v\d+(?:\.\d+)*|beta)\b`)
)

func (l *launch) version() version {
	uses := l.step.Get("uses")
	_, ref, _ := strings.Cut(strings.TrimSpace(uses.Str()), "@")
	if !commitID().MatchString(ref) {
		return version{name: ref}
	}
	_, lineEnd := l.doc.Line(uses.Span.Line)
	if comment := versionComment().FindSubmatch(l.doc.Data[min(uses.End, lineEnd):lineEnd]); comment != nil {
		return version{name: string(comment[1]), claimed: true}
	}
	return version{claimed: true}
}

// isBefore is false for a tag that moves, such as v1.
func (v version) isBefore(release string) bool {
	return strings.Count(v.name, ".") == 2 && semver.IsValid(v.name) && semver.Compare(v.name, release) < 0
}

// read fills in the launch's file with what the step itself gives the agent.
func (l *launch) read() {
	l.file = &agent.File{Path: l.inJob().doc.Path, Agent: l.agent, Dir: ".", Session: true, Document: l.inJob().doc.Keep()}
	l.file.Lists = map[agent.Verdict]finding.Span{agent.Allow: l.at, agent.Ask: l.at, agent.Deny: l.at}
	l.file.Includes = collect.Map(l.chain(), func(outer *scope) *document.Kept { return outer.doc.Keep() })
	l.strangers, l.openedBy = expression.Surely, "nothing checks who sent it"
	l.runsCheckout = func(string) bool { return true }
	if table().Actions[l.action].ChecksActor {
		l.strangers = expression.Never
	}
	start := l.grant("run", l.agent, l.at, "starts an agent")
	if l.action != "" {
		start.Key, start.Value = "uses", document.Quote(l.action)
	}
	l.subject = start.Subject("")
	switch {
	case l.agent == agentic:
		l.readAgentic()
		return
	case l.command != nil && l.command.unparsed:
		l.unjudged("run", pin("a script that is not Bash", []*document.Node{l.step.Get("run")}), l.at, "may start the agent with any flags")
		return
	}
	l.readInputs()
	l.readVariables()
	l.readPreparation()
	switch l.agent {
	case "claude":
		l.readClaude()
	case "codex":
		l.readCodex()
	case "gemini":
		l.readGemini()
	case "opencode":
		l.readOpenCode()
	case "copilot":
		l.readCopilot()
	case "cursor":
		l.commandFlags()
		l.judged = cursor.Session(l.source, l.file, l.lifted)
	}
}

func (l *launch) client() client {
	if l.command != nil {
		return table().Agents[l.command.engine]
	}
	return table().Agents[l.agent]
}

// sessions collects a File for each launch. Launches of one job that give an agent the same share one,
// as a retry does, or a reusable workflow with several callers.
type sessions struct {
	files []*agent.File
	alike map[string]*agent.File
	count map[string]int
}

func (s *sessions) add(l *launch) {
	const launchCost = 2000
	// Each session reads the project's rules for itself, and holds on to them.
	project := l.load(l.source.Agents.Named(l.agent).MainFile).data
	if !l.spend(launchCost + min(2*len(project), maxWork/8)) {
		return
	}
	l.read()
	name := l.name()
	place := l.file.Path + " " + name
	signature := place + "\n" + signatureOf(l.file)
	l.readJob()
	if first := s.alike[signature]; first != nil {
		first.Items, first.Problems = append(first.Items, l.file.Items...), append(first.Problems, l.file.Problems...)
		first.Includes = append(first.Includes, l.file.Includes...)
		return
	}
	s.count[place]++
	l.file.Name = agent.Numbered(name, s.count[place])
	s.alike[signature], s.files = l.file, append(s.files, l.file)
}

// finish returns the files, each without what its launches repeat.
func (s *sessions) finish() []*agent.File {
	for _, file := range s.files {
		file.Items = collect.UniqueBy(file.Items, func(item agent.Item) agent.Identity { return item.Identity })
		file.Problems = collect.UniqueBy(file.Problems, func(p agent.Problem) string { return fmt.Sprint(p.Kind, p.Span, p.Subject, p.Quiet) })
	}
	return s.files
}

func (l *launch) name() string {
	if job := l.inJob().job.Key.Text; job != "" {
		return job + "/" + l.agent
	}
	return l.agent
}

func signatureOf(file *agent.File) string {
	lines := slices.Concat(
		collect.Map(file.Rules, func(rule agent.Rule) string { return fmt.Sprintf("%d %q", rule.Verdict, rule.Text) }),
		collect.Map(file.Items, func(item agent.Item) string { return fmt.Sprintf("%q", item.Identity) }),
	)
	return strings.Join(lines, "\n")
}
