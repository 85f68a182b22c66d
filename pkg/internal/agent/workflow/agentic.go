package workflow

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/keys"
	"github.com/permgate/permgate/pkg/internal/agent/workflow/expression"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/frontmatter"
	"github.com/permgate/permgate/pkg/internal/lib/lazy"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// gh-aw compiles a Markdown source into a lock file, which is the workflow that runs. Both are read by value.
const agentic = "gh-aw"

var lockHeader = lazy.Regexp(`(?m)^# gh-aw-metadata:.*`)

func isLockFile(doc *document.Document) bool {
	return bytes.Contains(doc.Data, []byte("# gh-aw-metadata:")) || strings.HasSuffix(doc.Path, ".lock.yml") && bytes.Contains(doc.Data, []byte("gh-aw"))
}

// agenticSource returns the launch of a Markdown file whose frontmatter has triggers.
func (r *reading) agenticSource(name string) []*launch {
	matter, err := frontmatter.Parse(name, r.load(name).data)
	if err != nil || matter.Document == nil || matter.Document.Root.Get("on") == nil {
		return nil
	}
	// The frontmatter is both the workflow and its one job.
	doc := matter.Document
	r.load(name).repeated = doc.Repeated
	s := &scope{reading: r, doc: doc, job: document.Member{Key: document.Plain(""), Value: doc.Root}}
	return []*launch{{scope: s, agent: agentic, at: doc.KeySpan("on")}}
}

func (l *launch) isSource() bool { return l.agent == agentic && !isYAML(l.doc.Path) }

func (l *launch) readAgentic() {
	l.runsCheckout = func(string) bool { return false }
	if !l.isSource() {
		l.readLockFile()
		return
	}
	root := l.doc.Root
	roles := cmp.Or(root.Get("on", "roles"), root.Get("roles"), document.Plain("write"))
	l.admitRoles(collect.Map(roles.Listed(), (*document.Node).Str))
	(&keys.Reading{Source: l.source, File: l.file, Table: table().Agentic}).Walk(root)
	if lift, isLifted := collect.First(l.file.Items, func(item agent.Item) bool { return item.Tier == tier.Destructive }); isLifted {
		l.danger = proof{lift.Effect, lift.Example}
	}
	if _, err := l.source.Files.Stat(strings.TrimSuffix(l.doc.Path, path.Ext(l.doc.Path)) + ".lock.yml"); err == nil {
		l.danger = proof{} // the lock file has the finding
	}
}

func (l *launch) admitRoles(roles []string) {
	if len(roles) == 0 || slices.ContainsFunc(roles, func(role string) bool { return !wordlist.Has("admin maintainer maintain write triage", role) }) {
		l.openedBy = "roles admits everyone"
		return
	}
	l.strangers = expression.Never
}

var (
	allowedHosts = lazy.Regexp(`(?:allowDomains\\?":\s*\[|--allow-domains[ =]+)((?:[^\]\s,]|,\s*)+)`)
	toolsets     = lazy.Regexp(`GITHUB_TOOLSETS\\?"?\s*[:=]\s*\\?"?([\w,]+)`)
)

func (l *launch) readLockFile() {
	l.admitRoles(strings.FieldsFunc(l.lockVariable("GH_AW_REQUIRED_ROLES").s, func(char rune) bool { return char == ',' }))
	if l.command != nil {
		l.readEngine()
	}
	if l.inJob().job.Key.Text != "agent" {
		return
	}
	l.record(table().Agentic, optionOf("bots", l.at, l.lockVariable("GH_AW_ALLOWED_BOTS")))
	if at := lockHeader().FindIndex(l.doc.Data); at != nil && bytes.Contains(l.doc.Data[at[0]:at[1]], []byte(`"strict":true`)) {
		l.guard("strict", "true", l.doc.Span(at[0], at[0]+len("# gh-aw-metadata")))
	}
	outputs := l.lockVariable("GH_AW_SAFE_OUTPUTS_HANDLER_CONFIG")
	if config, err := document.ParseJSON("", []byte(outputs.s), document.JSON); err == nil {
		for _, output := range config.Root.Fields() {
			if name := output.Key; !table().AgenticDefaults.Outputs.match(name.Text) {
				l.grant("safe-outputs", name.Text, outputs.slice(name.Start, name.End).span(), "lets the agent ask for that change on GitHub").Tier = tier.Write
			}
		}
	}
	for _, step := range l.inJob().job.Value.Get("steps").Elements() {
		if run := step.Get("run"); run != nil {
			for _, toolset := range listsIn(textOf(l.doc, run), toolsets()) {
				l.grant("toolsets", toolset.s, toolset.span(), "lets the agent use those tools of GitHub's server").Tier = tier.ReadOnly
			}
		}
	}
}

// readEngine reads the command that starts the agent. In the sandbox, no rule is rated as if it ran outside.
func (l *launch) readEngine() {
	for _, flag := range l.commandFlags() {
		g := keys.Group{Class: keys.Grants, Tier: tier.Write, Effect: "lets the agent use that", List: wordlist.Has(allowFlags+" "+denyFlags+" --allow-tool --deny-tool", flag.name)}
		switch {
		case wordlist.Has(denyFlags+" --deny-tool", flag.name):
			g.Class = keys.Guards
		case len(flag.values) == 0 || wordlist.Has("bypassPermissions yolo", flag.value()) || wordlist.Has(strings.ReplaceAll(flag.value(), ",", " "), "Bash"):
			g.Class = keys.Lifts
		}
		g.Names = []string{"*"}
		l.record(keys.Table{g}, flag)
	}
	if !l.command.sandboxed {
		return
	}
	l.guard("sandbox", "awf", l.at)
	for _, host := range listsIn(textOf(l.doc, l.step.Get("run")), allowedHosts()) {
		if !table().AgenticDefaults.Hosts.match(host.s) {
			l.grant("network.allowed", host.s, host.span(), "lets the agent reach that host").Tier = tier.Write
		}
	}
}

// listsIn returns the entries of the lists that a pattern captures.
func listsIn(script text, pattern *regexp.Regexp) []text {
	return collect.Flat(pattern.FindAllStringSubmatchIndex(script.s, -1), func(at []int) []text {
		return script.slice(at[2], at[3]).split(`,"'\`)
	})
}

// lockVariable returns what a step of any job sets a variable to, or an empty text.
func (l *launch) lockVariable(name string) text {
	for _, job := range l.doc.Root.Get("jobs").Fields() {
		for _, step := range job.Value.Get("steps").Elements() {
			if value := step.Get("env", name); value != nil {
				return textOf(l.doc, value)
			}
		}
	}
	return textOf(l.doc, &document.Node{})
}
