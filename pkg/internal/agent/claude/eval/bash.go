package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// bashCall is one command line on its way to a verdict.
type bashCall struct {
	*Evaluator
	*line
	bashRules *commandIndex
	// hazard says why no wildcard approves the line, although the client could parse it.
	hazard string
	// lineRules match the whole tool or the whole line.
	lineRules matches
	// spelledOut holds, for each stage, the allow rules that spell it out.
	spelledOut []matches
	moved      moves
}

func (e *Evaluator) bash(text string, wholeTool matches) []part {
	b := bashCall{Evaluator: e, line: readLine(strings.TrimSpace(text)), bashRules: &e.index().bash}
	b.survey()
	exact, wild := b.bashRules.lineGuards(b.line)
	if b.lineRules = slices.Concat(exact, wholeTool); !b.isAnalysed() {
		b.lineRules, wild = append(b.lineRules, wild...), nil
	}
	parts := collect.Map(b.commands, b.judge)
	allAllowed := !slices.ContainsFunc(parts, func(p part) bool { return p.verdict != agent.Allow })
	guarded := slices.ContainsFunc(parts, func(p part) bool { return p.verdict != agent.Allow && p.rule != nil })

	pipelineGuard, everything := wild.guard(), wholeTool.first(agent.Allow)
	for i := range parts {
		switch c := &parts[i]; {
		case pipelineGuard != nil && !allAllowed && !guarded:
			// The client tries a wildcard on a whole pipeline only where its stages leave the verdict open.
			c.ruling, c.matches = ruledBy(pipelineGuard), append(c.matches, wild...)
		case b.background && allAllowed:
			// It asks about a background job last of all, and so no rule overrides that.
			c.ruling = asked("it starts a background job")
		case everything != nil && !c.settled && (c.rule == nil || c.verdict != agent.Allow):
			c.ruling = ruledBy(everything)
		}
	}
	return parts
}

// survey notes what one command of the line means for the others.
func (b *bashCall) survey() {
	for _, c := range b.commands {
		b.hazard = cmp.Or(b.hazard, hazard(c))
		if words, _ := stripForChecks(c); isMove(words) && !staysPut(words) {
			b.moved.count++
		}
	}
	if len(b.commands) == 0 {
		b.commands = []*command{{source: b.text}}
	}
	switch {
	case b.isAnalysed():
		b.spelledOut = collect.Map(b.stages, func(s stage) matches { return b.bashRules.stageAllows(b.line, s) })
	case b.opaque != "" || len(b.stages) == 1:
		b.spelledOut = slices.Repeat([]matches{b.bashRules.exactAllows.matching(b.text)}, len(b.stages))
	default:
		b.spelledOut = make([]matches, len(b.stages))
	}
}

func (b *bashCall) isAnalysed() bool { return b.opaque == "" && b.hazard == "" }

func (b *bashCall) judge(c *command) part {
	words, _ := stripForChecks(c)
	var paths pathFindings
	if b.opaque == "" {
		paths = b.checkPaths(c, words, b.moved)
	}
	if b.opaque == "" && isMove(words) && len(words) > 1 {
		b.moved.to = locate(cmp.Or(b.moved.to, agent.Root), words[len(words)-1])
	}
	guards, namedGuards := b.bashRules.commandGuards(c)
	allows, spelledOut := b.bashRules.commandAllows(c), b.spelledOut[c.stage]
	result := part{text: c.source, matches: slices.Concat(b.lineRules, guards, paths.rules, allows, spelledOut)}

	switch {
	case len(spelledOut) > 0 && b.sharesStage(c) && (b.hazard == "" || b.opaque != ""):
		// A rule that spells out several commands overrides an ask for one of them.
		guards = guards.denies()
	case len(namedGuards) > 0 && b.isAnalysed() && b.unapprovable == "":
		// A guard that spells out the command comes first, so that such an ask overrides a wider deny.
		guards = namedGuards
	}
	switch guard := slices.Concat(b.lineRules, guards, paths.rules).guard(); {
	case guard != nil:
		result.ruling, result.settled = ruledBy(guard), true
	case removesTooMuch(words, mostShells):
		result.ruling, result.settled = asked("the client always asks before removing the root, the home folder or the project"), true
	case b.opaque != "" && b.config.BlockReadsOutside:
		result.ruling, result.settled = asked(b.opaque+", and the settings block reads outside the working directories"), true
	case !b.isAnalysed():
		result.ruling = spelledOut.decide(asked(cmp.Or(b.opaque, b.hazard) + ", so only an exact rule for the whole line approves it"))
	case paths.alarm != "":
		result.ruling, result.settled = asked(paths.alarm), true
	default:
		result.ruling = b.ordinary(c, words, allows, paths)
	}
	return result
}

// sharesStage reports whether the rules that spell out c's stage hold more than c.
func (b *bashCall) sharesStage(c *command) bool {
	s := b.stages[c.stage]
	return s.first != c || s.rest != "" || !b.isAnalysed() && len(b.commands) > 1
}

func (b *bashCall) ordinary(c *command, words []word, allows matches, paths pathFindings) ruling {
	if reason := cmp.Or(b.unapprovable, paths.doubt); reason != "" {
		return asked(reason)
	}
	usable := collect.Where(allows, func(r *ListedRule) bool { return !c.indirect && !leavesFolder(r, c) })
	if r := usable.first(agent.Allow); r != nil {
		return ruledBy(r)
	}
	acceptsEdits := b.config.Mode == "acceptEdits"
	// A rule for several commands does not vouch for the files that one of them changes.
	if r := b.spelledOut[c.stage].first(agent.Allow); r != nil && (!paths.changes || acceptsEdits || !b.sharesStage(c)) {
		return ruledBy(r)
	}
	var builtIn string
	switch {
	case len(c.words) == c.assignments && len(c.redirects) == 0 && b.text != "":
		return allowed("it runs no command")
	case staysPut(words):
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
