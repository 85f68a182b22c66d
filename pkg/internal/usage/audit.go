package usage

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/secret"
	"github.com/permgate/permgate/pkg/internal/tier"
)

const (
	mostCauses     = 1000
	longestExample = 300
)

// Use is a kind of tier-4 command that a log holds and no deny rule stops.
type Use struct {
	// Span is the first line that shows it, and Command the command on that line, masked.
	Span    finding.Span
	Command string
	// Subject is the same for a log and for its sample: the program, with the words that make it destructive.
	Subject string
	// Reason is a verb phrase: "runs a force push".
	Reason string
	// Deny lists the whole rules to add. It is empty where no deny rule can stop the command.
	Deny  []string
	Count int
}

// Result is what logs show about the settings.
type Result struct {
	// Destructive is in the order of the logs, and Unused in that of the files.
	Destructive []Use
	Unused      []agent.Rule
	Skipped     int
}

// Audit holds logs against the Claude Code settings at the repository's root.
type Audit struct {
	reader  Reader
	witness *witness
	tools   map[string]bool
	used    map[string]bool
	uses    map[string]*Use
	order   []*Use
	full    bool
}

// NewAudit returns an Audit of the settings among files.
func NewAudit(files []*agent.File, catalogue *tier.Catalogue) *Audit {
	return &Audit{witness: newWitness(files, catalogue), tools: map[string]bool{}, used: map[string]bool{}, uses: map[string]*Use{}}
}

// Read adds a log, whose findings are placed in the file called name.
func (a *Audit) Read(name string, log io.Reader) error {
	return a.checked(name, a.reader.Read(name, log, a.add))
}

// ReadPath adds a file, or the logs below a folder.
func (a *Audit) ReadPath(path string) error { return a.checked(path, a.reader.ReadPath(path, a.add)) }

func (a *Audit) checked(name string, err error) error {
	if err == nil && a.full {
		return fmt.Errorf("%s exceeds the limit of %d kinds of tier-4 command", name, mostCauses)
	}
	return err
}

func (a *Audit) add(call *Call) {
	judged, seen := a.witness.see(call)
	if seen == nil {
		return
	}
	for _, tool := range seen.tools {
		a.tools[tool] = true
	}
	for _, text := range seen.rules {
		a.used[text] = true
	}
	for _, c := range seen.causes {
		use := a.uses[c.key]
		if use == nil {
			if len(a.uses) == mostCauses {
				a.full = true
				return
			}
			span := finding.Span{File: call.Log, Line: call.Line, Column: 1, EndLine: call.Line, EndColumn: 1}
			use = &Use{Span: span, Command: shorten(judged.Input), Subject: c.subject, Reason: c.reason, Deny: c.deny}
			a.uses[c.key], a.order = use, append(a.order, use)
		}
		use.Subject = min(use.Subject, c.subject)
		use.Count++
	}
}

// Result returns what the logs read so far show.
func (a *Audit) Result() Result {
	result := Result{Skipped: a.reader.Skipped}
	for _, use := range a.order {
		result.Destructive = append(result.Destructive, *use)
	}
	for _, r := range a.witness.rules {
		if tool, watched := a.witness.watched[r.Text]; watched && r.Verdict == agent.Allow && a.tools[tool] && !a.used[r.Text] {
			result.Unused = append(result.Unused, r)
		}
	}
	return result
}

// evidence is all that one call contributes to an Audit.
type evidence struct {
	// tools are those whose rules could have matched, and rules the watched ones that did. Both are sorted.
	tools, rules []string
	causes       []cause
	// outline tells apart the calls that a sample should each hold. No finding depends on it.
	outline []string
	tier    tier.Tier
}

// cause is a destructive command. Spellings that the same deny rules stop share a key.
type cause struct {
	key, subject, reason string
	deny                 []string
}

// facts lists the evidence so that two sets of calls with the same facts give the same findings.
func (e *evidence) facts() []string {
	facts := slices.Concat(e.tools, e.rules)
	for _, c := range e.causes {
		facts = append(facts, c.key+"\x00"+c.subject)
	}
	return facts
}

// witness finds the evidence in calls.
type witness struct {
	settings
	// watched gives the tool of each allow rule that a log can show to be unused.
	watched map[string]string
	denied  map[string]bool
	cache   memo[*evidence]
	key     []byte
}

func newWitness(files []*agent.File, catalogue *tier.Catalogue) *witness {
	w := &witness{settings: rootSettings(files, catalogue), watched: map[string]string{}, denied: map[string]bool{}}
	for _, r := range w.rules {
		switch r.Verdict {
		case agent.Deny:
			w.denied[r.Text] = true
		case agent.Allow:
			// A dead rule has its own finding. Secrets and home folders are kept out of logs, so their rules cannot be seen to match.
			personal := strings.Contains(r.Text, "/home/") || strings.Contains(r.Text, "Users") || strings.Contains(r.Text, "/root/")
			if parsed := rule.Parse(r.Text, agent.Allow); parsed.Dead == nil && !personal && secret.Mask(r.Text) == r.Text {
				w.watched[r.Text] = parsed.Tool
			}
		}
	}
	return w
}

// see returns the call as it is judged, and its evidence, which is nil where it has none.
func (w *witness) see(call *Call) (agent.Call, *evidence) {
	judged, usable := call.portable()
	if !usable || call.Repeat {
		return judged, nil
	}
	if call.Truncated && isShell(call.Tool) {
		judged.Input = cmp.Or(w.completed(call), judged.Input)
	}
	judged.Input = secret.Mask(judged.Input)
	w.key = append(append(append(w.key[:0], judged.Tool...), 0), judged.Input...)
	seen, found := w.cache.get(w.key)
	if !found {
		seen = w.examine(judged)
		w.cache.put(w.key, seen, 256+len(judged.Input))
	}
	return judged, seen
}

// completed returns the command of an exact allow rule that a cut-off command is the start of, or "".
func (w *witness) completed(call *Call) string {
	start := strings.TrimRight(call.Input, "\\\uFFFD")
	for _, r := range w.rules {
		if len(r.Text) > len(start) && start != "" && w.watched[r.Text] == call.Tool && strings.Contains(r.Text, start[:min(len(start), 16)]) {
			if parsed := rule.Parse(r.Text, agent.Allow); parsed.Exact && strings.HasPrefix(parsed.Specifier, start) {
				return parsed.Specifier
			}
		}
	}
	return ""
}

func (w *witness) examine(call agent.Call) *evidence {
	decision := w.decide(call)
	e := &evidence{tools: []string{ruleTool(call.Tool)}, tier: decision.Tier}
	if call.Tool == "Task" {
		e.tools[0] = "Agent"
	} else if rule.PathTool(call.Tool) == "Edit" && call.Tool != "Edit" {
		e.tools = append(e.tools, "Edit")
	}
	matched := map[string]bool{}
	for _, part := range decision.Parts {
		for _, match := range part.Matches {
			if _, watched := w.watched[match.Text]; watched && match.Verdict == agent.Allow {
				matched[match.Text] = true
			}
		}
	}
	e.rules = slices.Sorted(maps.Keys(matched))
	if !isShell(call.Tool) {
		e.outline = []string{fmt.Sprint(call.Tool, decision.Tier)}
		if rule.PathTool(call.Tool) == "" {
			e.outline[0] += call.Input
		}
		return e
	}
	steps := w.steps(call, decision)
	for _, s := range steps {
		e.outline = append(e.outline, fmt.Sprint(call.Tool, s.Tier, w.subject(s)))
	}
	if decision.Tier == tier.Destructive && denial(decision.Parts...) == nil {
		e.causes = w.causes(call, steps)
	}
	return e
}

func (w *witness) causes(call agent.Call, steps []step) []cause {
	var causes []cause
	add := func(subject, line string, rating tier.Rating) {
		c := cause{subject: subject, reason: rating.Reason}
		if call.Tool != "PowerShell" {
			c.deny = slices.DeleteFunc(bashRules(w.catalogue.Denies(line)), func(text string) bool { return w.denied[text] })
		}
		c.key = c.reason + "\x00" + cmp.Or(strings.Join(c.deny, "\x00"), subject)
		if !slices.ContainsFunc(causes, func(other cause) bool { return other.key == c.key }) {
			causes = append(causes, c)
		}
	}
	for _, s := range steps {
		if s.Tier == tier.Destructive {
			add(w.subject(s), s.source, s.Rating)
		}
	}
	if len(causes) == 0 { // only the commands together are destructive
		add(ruleTool(call.Tool), call.Input, w.rate(call.Tool, call.Input))
	}
	return causes
}

// subject names a step without the folder that its program is in.
func (w *witness) subject(s step) string {
	head := w.head(s)
	program, _, _ := strings.Cut(head, " ")
	return shorten(replaceHomes(head[strings.LastIndexByte(program, '/')+1:], "~"))
}

func bashRules(patterns []string) []string {
	rules := make([]string, len(patterns))
	for i, pattern := range patterns {
		rules[i] = rule.Spell("Bash", pattern)
	}
	return rules
}

// shorten masks text, then cuts it to a length that suits a report.
func shorten(text string) string {
	text = secret.Mask(text)
	if len(text) <= longestExample {
		return strings.Clone(text) // it may be a small part of a large line
	}
	return cut(text, longestExample) + "..."
}
