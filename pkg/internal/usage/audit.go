package usage

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

const (
	mostCauses     = 1000
	longestExample = 300
	mostLines      = 200
)

// Use is a kind of tier-4 command that a log holds and no deny rule stops.
type Use struct {
	// Span is the first line that shows it.
	Span finding.Span
	// Subject is the same for a log and for its sample: the program, with the words that make it destructive.
	Subject string
	// Command is the one on that line, masked.
	Command string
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
	// Commands holds, for each allow rule, some of the command lines that it matches.
	Commands map[string][]string
}

// Audit holds logs against the Claude Code settings at the repository's root.
type Audit struct {
	reader   Reader
	examiner *examiner
	tools    map[string]bool
	// used holds, for each rule that a call matches, the first distinct command lines.
	used map[string]map[string]bool
	uses []Use
	// useAt gives the index in uses for the key of a cause.
	useAt map[string]int
	full  bool
}

// NewAudit returns an Audit of the settings among files.
func NewAudit(ctx context.Context, files []*agent.File, catalogue *tier.Catalogue) *Audit {
	return &Audit{
		reader: Reader{Context: ctx}, examiner: newExaminer(files, catalogue),
		tools: map[string]bool{}, used: map[string]map[string]bool{}, useAt: map[string]int{},
	}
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
	judged, seen := a.examiner.see(call)
	if seen == nil {
		return
	}
	for _, tool := range seen.tools {
		a.tools[tool] = true
	}
	for _, text := range seen.rules {
		if a.used[text] == nil {
			a.used[text] = map[string]bool{}
		}
		if lines := a.used[text]; judged.Tool == "Bash" && len(lines) < mostLines && len(judged.Input) <= longestExample && !lines[judged.Input] {
			lines[strings.Clone(judged.Input)] = true
		}
	}
	for _, c := range seen.causes {
		if _, known := a.useAt[c.key]; !known {
			if len(a.uses) == mostCauses {
				a.full = true
				return
			}
			span := finding.Span{File: call.Log, Line: call.Line, Column: 1, EndLine: call.Line, EndColumn: 1}
			a.useAt[c.key] = len(a.uses)
			a.uses = append(a.uses, Use{Span: span, Command: shorten(judged.Input), Subject: c.subject, Reason: c.reason, Deny: c.deny})
		}
		use := &a.uses[a.useAt[c.key]]
		use.Subject = min(use.Subject, c.subject)
		use.Count++
	}
}

// Result returns what the logs read so far show.
func (a *Audit) Result() Result {
	unused := collect.Where(a.examiner.listed(agent.Allow), func(r agent.Rule) bool {
		tool, watched := a.examiner.watched[r.Text]
		return watched && a.tools[tool] && a.used[r.Text] == nil
	})
	commands := map[string][]string{}
	for text, lines := range a.used {
		commands[text] = slices.Sorted(maps.Keys(lines))
	}
	return Result{Commands: commands, Destructive: slices.Clone(a.uses), Unused: unused, Skipped: a.reader.Skipped}
}

// shorten masks text, then cuts it to a length that suits a report.
func shorten(text string) string {
	text = secret.Mask(text)
	if len(text) <= longestExample {
		return strings.Clone(text) // it may be a small part of a large line
	}
	return cut(text, longestExample) + "..."
}
