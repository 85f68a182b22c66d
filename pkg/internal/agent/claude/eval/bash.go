package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
)

// bashCall is one command line on its way to a verdict.
type bashCall struct {
	*Evaluator
	*line
	index *commandIndex
	// hazard says why no wildcard approves the line, although the client could parse it.
	hazard string
	// lineRules match the whole tool or the whole line, and spelledOut holds the exact allows of each stage.
	lineRules  matches
	spelledOut []matches
	moved      moves
}

func (e *Evaluator) bash(text string, wholeTool matches) []part {
	b := bashCall{Evaluator: e, line: readLine(strings.TrimSpace(text)), index: e.rules().commands["Bash"]}
	b.lineRules = append(b.index.lineGuards(b.line), wholeTool...)
	for _, c := range b.commands {
		b.hazard = cmp.Or(b.hazard, hazard(c))
		if words, _ := stripForChecks(c); isMove(words) && !e.staysPut(words) {
			b.moved.count++
		}
	}
	for _, s := range b.stages {
		b.spelledOut = append(b.spelledOut, b.index.stageAllows(b.line, s))
	}
	if len(b.commands) == 0 {
		b.commands = []*command{{source: b.text}}
	}

	parts := make([]part, len(b.commands))
	settled := make([]bool, len(b.commands))
	for i, c := range b.commands {
		parts[i], settled[i] = b.judge(c)
	}
	// The client asks about a background job only after all else has allowed it, and then no rule overrides that.
	if b.background && strictest(parts).verdict == agent.Allow {
		for i := range parts {
			parts[i].ruling = asked("it starts a background job")
		}
		return parts
	}
	if everything := wholeTool.first(agent.Allow); everything != nil {
		for i := range parts {
			if !settled[i] && (parts[i].rule == nil || parts[i].verdict != agent.Allow) {
				parts[i].ruling = ruledBy(everything)
			}
		}
	}
	return parts
}

// judge decides one command as if no rule allowed all of Bash. settled reports that such a rule would change nothing.
func (b *bashCall) judge(c *command) (p part, settled bool) {
	words, _ := stripForChecks(c)
	allows := b.index.commandAllows(c)
	var paths pathFindings
	if b.opaque == "" && b.hazard == "" {
		paths = b.checkPaths(c, words, b.moved)
	}
	if isMove(words) && len(words) > 1 {
		b.moved.to = b.locate(cmp.Or(b.moved.to, b.config.Project), words[len(words)-1])
	}
	p = part{text: c.source, matches: slices.Concat(b.lineRules, b.index.commandGuards(c), paths.rules, allows, b.spelledOut[c.stage])}

	switch guard := p.matches.guard(); {
	case guard != nil && guard.Kind == rule.File && guard.List == agent.Ask && p.matches.where(isNotFileRule).guard() == nil:
		p.ruling = ruledBy(guard)
		return p, false
	case guard != nil:
		p.ruling = ruledBy(guard)
	case b.removesTooMuch(words):
		p.ruling = asked("the client always asks before removing the root, the home folder or the project")
	case paths.alarm != "":
		p.ruling = asked(paths.alarm)
	case b.opaque != "" && b.config.BlockReadsOutside:
		p.ruling = asked(b.opaque + ", and the settings block reads outside the working directories")
	case b.opaque != "" || b.hazard != "":
		p.ruling = b.exactOnly(&p)
		return p, false
	default:
		p.ruling = b.ordinary(c, words, allows, paths)
		return p, false
	}
	return p, true
}

func isNotFileRule(r *entry) bool { return r.Kind != rule.File }

// exactOnly decides a line that only a rule for its very text approves.
func (b *bashCall) exactOnly(p *part) ruling {
	exact := b.index.exactAllows.matching(b.text)
	p.matches = append(p.matches, exact...)
	if r := exact.first(agent.Allow); r != nil && (b.opaque != "" || len(b.stages) == 1) {
		return ruledBy(r)
	}
	return asked(cmp.Or(b.opaque, b.hazard) + ", so only an exact rule for the whole line approves it")
}

func (b *bashCall) ordinary(c *command, words []word, allows matches, paths pathFindings) ruling {
	if reason := cmp.Or(b.unapprovable, paths.doubt); reason != "" {
		return asked(reason)
	}
	if r := allows.where(func(r *entry) bool { return !c.indirect && !leavesFolder(r, c) }).first(agent.Allow); r != nil {
		return ruledBy(r)
	}
	acceptsEdits := b.config.Mode == "acceptEdits"
	// A rule for several commands does not vouch for the files that one of them changes.
	if r := b.spelledOut[c.stage].first(agent.Allow); r != nil && (!paths.changes || acceptsEdits || len(b.commands) == 1) {
		return ruledBy(r)
	}
	builtIn := ""
	switch {
	case len(c.words) == c.assignments && len(c.redirects) == 0 && b.text != "":
		return allowed("it runs no command")
	case b.staysPut(words):
		return allowed("it stays in the project")
	case len(allows) > 0 && c.indirect:
		return asked("no wildcard approves a command that uses a variable set in the same line")
	case len(allows) > 0:
		return asked("a * after a folder does not stand for ..")
	case isReadOnly(c):
		builtIn = "the client knows it to be read-only"
	case acceptsEdits && isAcceptedEdit(c):
		builtIn = "acceptEdits mode allows it in the working directories"
	default:
		return asked(noRule)
	}
	if b.intricate {
		return asked(noRule + ", and in a line with more than plain words and operators every command needs one")
	}
	return allowed(builtIn)
}
