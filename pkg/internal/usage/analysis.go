package usage

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

const (
	// mostRows bounds each table. Tier 4 has room of its own, so that noise cannot crowd it out.
	mostRows, mostDestructiveRows = 10_000, 1000
	promptBytes                   = 4 << 20
)

// Workspace is the repository that logs are compared with.
type Workspace struct {
	Root      string
	Files     []*agent.File
	Catalogue *tier.Catalogue
	// Has reports whether the repository holds a file.
	Has func(path string) bool
	// OwnCommands are those that the manifest adds to the catalogue.
	OwnCommands []string
}

// Analysis counts calls by the rule that would allow them.
type Analysis struct {
	settings
	scripts scriptPaths
	own     []string

	entries, bashCommands, undated, prompts int
	first, last                             time.Time

	patterns, compounds table
	promptKinds         map[string]*promptKind
	promptBytes         int

	reuse
	seed  maphash.Seed
	parts memo[*row]
}

// outcome is what one call adds to the counts.
type outcome struct {
	rows   []*row
	asks   bool
	prompt *promptKind
	kind   uint64
}

// promptKind counts the prompts that the same rules would remove.
type promptKind struct {
	example agent.Call
	count   int
}

// NewAnalysis returns an empty Analysis.
func NewAnalysis(w Workspace) *Analysis {
	return &Analysis{
		settings: rootSettings(w.Files, w.Catalogue),
		scripts:  scriptPaths{root: filepath.ToSlash(w.Root), inRepository: w.Has},
		own:      w.OwnCommands,
		patterns: table{rows: map[rowKey]*row{}}, compounds: table{rows: map[rowKey]*row{}},
		promptKinds: map[string]*promptKind{},
		reuse:       reuse{byShape: memo[*outcome]{limit: 4 << 20}},
		seed:        maphash.MakeSeed(),
	}
}

// Add counts a call.
func (a *Analysis) Add(call *Call) {
	result := a.outcome(call)
	for _, r := range result.rows {
		switch {
		case call.Refused && r.status != Denied:
			r.refused++
			if call.Repeat && r.count > 0 {
				r.count--
			}
		case !call.Repeat:
			r.count++
		}
	}
	if call.Repeat {
		return
	}
	a.entries++
	if call.Tool == "Bash" {
		a.bashCommands++
	}
	if result.asks {
		a.prompts++
	}
	if result.prompt != nil {
		result.prompt.count++
	}
	switch {
	case call.Time.IsZero():
		a.undated++
	case a.first.IsZero():
		a.first, a.last = call.Time, call.Time
	case call.Time.After(a.last):
		a.last = call.Time
	case call.Time.Before(a.first):
		a.first = call.Time
	}
}

func (a *Analysis) judge(call *Call) *outcome {
	result := &outcome{}
	if typed, usable := call.portable(); usable {
		a.judgeCall(result, call, typed)
	}
	result.identify(a.seed)
	return result
}

func (a *Analysis) judgeCall(result *outcome, call *Call, typed agent.Call) {
	decision := a.decide(typed)
	result.asks = decision.Verdict != agent.Allow && denial(decision.Parts...) == nil
	if isShell(call.Tool) {
		a.judgeLine(result, call, typed, decision)
		return
	}
	var pattern string
	switch {
	case call.Tool == "WebFetch":
		pattern = "WebFetch(domain:" + rule.HostOf(typed.Input) + ")"
	case call.Tool == "WebSearch", strings.HasPrefix(call.Tool, "mcp__"):
		pattern = call.Tool
	default:
		return
	}
	rating := a.rateOther(typed)
	found, isNew := a.patterns.find(keyFor(pattern, rating, decision), call.Tool, cmp.Or(typed.Input, call.Tool))
	if isNew && found.tier == tier.Destructive {
		found.deny = []string{found.pattern}
	}
	if result.add(found); result.asks && isMild(rating.Tier) {
		result.prompt = a.promptKind(pattern, typed)
	}
}

func (a *Analysis) rateOther(call agent.Call) tier.Rating {
	if call.Tool == "WebFetch" {
		return a.catalogue.Host(rule.HostOf(call.Input))
	}
	if name, isMCP := strings.CutPrefix(call.Tool, "mcp__"); isMCP {
		server, tool, _ := strings.Cut(name, "__")
		return a.catalogue.MCPTool(server, tool)
	}
	return a.catalogue.Tool(call.Tool)
}

func (o *outcome) add(r *row) {
	if r != nil && !slices.Contains(o.rows, r) {
		o.rows = append(o.rows, r)
	}
}

func (a *Analysis) judgeLine(result *outcome, call *Call, typed agent.Call, asTyped agent.Decision) {
	line, decision := typed, asTyped
	if line.Input = a.scripts.rewrite(typed.Input, call.Project); line != typed {
		decision = a.decide(line)
	}
	steps := a.steps(line, decision)
	var chain strings.Builder
	var needs []string
	removable, whole := result.asks && !call.Truncated, true
	for i, next := range steps {
		found := a.stepRow(next, call.Truncated && i == len(steps)-1, func() agent.Decision {
			if next.Text == line.Input {
				return decision
			}
			return a.decide(agent.Call{Tool: call.Tool, Input: next.Text})
		})
		if result.add(found); found == nil {
			whole = false
			continue
		}
		if found.status == New && !found.needless {
			removable = removable && isMild(found.tier)
			needs = append(needs, found.pattern)
		}
		if i > 0 {
			chain.WriteString(joiner(line.Input, next))
		}
		_, specifier, _ := strings.Cut(found.pattern, "(")
		chain.WriteString(strings.TrimSuffix(strings.TrimSuffix(specifier, ")"), " *"))
	}
	if !whole {
		return
	}
	if len(steps) > 1 || len(steps) == 0 && decision.Tier != tier.ReadOnly {
		// With no steps the line does not parse, or only redirects.
		key := keyFor(cmp.Or(chain.String(), strings.Fields(line.Input + " ?")[0]), tier.Rating{Tier: decision.Tier}, decision)
		key.rule = ""
		found, _ := a.compounds.find(key.cut(call.Truncated), call.Tool, line.Input)
		result.add(found)
	}
	if removable && len(needs) > 0 {
		result.prompt = a.promptKind(promptKey(needs, steps, line != typed, asTyped), typed)
	}
}

// joiner returns the operator that leads to a step of line.
func joiner(line string, next step) string {
	switch before := strings.TrimRight(line[:min(next.Offset, len(line))], " \t\n"); {
	case next.Piped != nil:
		return " | "
	case strings.HasSuffix(before, "||"):
		return " || "
	case strings.HasSuffix(before, ";"):
		return "; "
	}
	return " && "
}

// stepRow judges one command on its own, as the rule for it would.
func (a *Analysis) stepRow(next step, partial bool, decide func() agent.Decision) *row {
	tool := next.tool
	key := fmt.Append(nil, tool, next.Tier, partial, next.Reason, next.Text)
	if found, cached := a.parts.get(key); cached {
		return found
	}
	pattern := rule.Spell(ruleTool(tool), a.commandPattern(next))
	example := next.source
	if isMild(next.Tier) {
		example = next.Text
	}
	found, _ := a.patterns.find(keyFor(pattern, next.Rating, decide()).cut(partial), tool, example)
	if found == nil {
		a.parts.put(key, nil, 0)
		return nil
	}
	if !found.fits {
		found.fits = a.fits(pattern, next)
	}
	if next.Tier == tier.Destructive && found.deny == nil {
		found.deny = a.denies(tool, secret.Mask(next.source))
	}
	a.parts.put(key, found, 8)
	return found
}

func isMild(t tier.Tier) bool { return t == tier.ReadOnly || t == tier.Workspace }

// promptKey is shared by lines that need the same rules, and that those rules treat alike.
func promptKey(needs []string, steps []step, rewritten bool, decision agent.Decision) string {
	if rewritten {
		needs = append(needs, "path")
	}
	for _, part := range decision.Parts {
		if part.Verdict != agent.Allow {
			needs = append(needs, part.Reason)
		}
	}
	for _, next := range steps {
		for _, assignment := range next.Assignments {
			needs = append(needs, assignment.Name+"=")
		}
		// A rule matches the words in the order of its pattern, so an option before a subcommand matters.
		if len(next.Words) > 2 && strings.HasPrefix(next.Words[1].Text, "-") && !strings.HasPrefix(next.Words[2].Text, "-") {
			needs = append(needs, next.Name()+" -")
		}
		if next.source != next.Text && next.Tier != tier.ReadOnly {
			needs = append(needs, "redirect")
		}
	}
	slices.Sort(needs)
	return strings.Join(slices.Compact(needs), "\x00")
}

func (a *Analysis) promptKind(key string, example agent.Call) *promptKind {
	kind := a.promptKinds[key]
	if kind == nil && a.promptBytes < promptBytes {
		kind = &promptKind{example: example}
		a.promptKinds[key] = kind
		a.promptBytes += len(key) + len(example.Input) + 2*entryBytes
	}
	return kind
}
