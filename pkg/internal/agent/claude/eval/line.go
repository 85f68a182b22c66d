package eval

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// line is a Bash command line as the client understands it.
type line struct {
	text     string
	commands []*command
	// stages are the pieces between the line's top-level pipes.
	stages []stage
	// opaque says why the client gives up on the line. Then no wildcard approves
	// any of it and no path in it is checked, but an exact rule approves the whole.
	opaque string
	// unapprovable says why no rule approves the line, short of one for all of Bash.
	unapprovable string
	// intricate lines use more than words, redirects, &&, ||, ; and |. In them,
	// even a read-only command needs a rule.
	intricate  bool
	background bool
}

// stage is the text between two pipes, which may hold && and the like.
type stage struct {
	start, end int
	// first is the command that starts it, or nil where a loop or the like does.
	first *command
	// rest is what follows first, without redirects and with even spacing.
	rest string
}

func (l *line) stageText(s stage) string { return strings.TrimSpace(l.text[min(s.start, s.end):s.end]) }

// command is one simple command.
type command struct {
	// source is as written; text lacks its redirects.
	source, text string
	// words holds the leading assignments too; assignments counts them.
	words       []word
	assignments int
	redirects   []access
	stage       int
	// indirect commands use a variable that the line sets, and no wildcard approves them.
	indirect bool
}

// longestLine is the length past which the client does not parse.
const longestLine = 10000

func readLine(text string) *line {
	file, err := shell.Parse(text)
	if err == nil {
		return readFile(text, file)
	}
	// The client's parser overlooks these slips at the end of a line.
	for _, mended := range []string{text + "'", strings.TrimSuffix(text, ";;"), strings.TrimSuffix(text, " |")} {
		if file, err := shell.Parse(mended); err == nil {
			l := readFile(mended, file)
			l.text, l.intricate, l.stages[len(l.stages)-1].end = text, true, len(text)
			return l
		}
	}
	return readBroken(text)
}

// readBroken finds what looks like commands in a line that does not parse, for the guards to see.
func readBroken(text string) *line {
	l := &line{text: text, stages: []stage{{end: len(text), rest: text}}, opaque: "it does not parse", intricate: true}
	l.background = strings.HasSuffix(text, "&")
	for piece := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(";&|()`\n", r) }) {
		c := &command{source: strings.TrimSpace(piece), text: strings.TrimSpace(piece)}
		c.words = collect.Map(strings.Fields(piece), func(s string) word { return word{text: s, value: strings.Trim(s, `"'`)} })
		if len(c.words) > 0 {
			l.commands = append(l.commands, c)
		}
	}
	return l
}

// lineReader walks a syntax tree and fills in a line.
type lineReader struct {
	*line
	// depth counts the loops, groups and substitutions around the current node, and loops those that are no substitution.
	depth, loops int
	// keyword holds a time that belongs to the next command.
	keyword   []word
	variables map[string]word
	rest      strings.Builder
}

func readFile(text string, file *syntax.File) *line {
	r := lineReader{line: &line{text: text, stages: make([]stage, 1, 2)}}
	r.intricate = hasIntricateText(text)
	if len(text) > longestLine {
		r.giveUp("it is longer than 10,000 characters")
	}
	if splitsWord(text) {
		r.giveUp("it escapes a space or a line end inside a word")
	}
	for i, statement := range file.Stmts {
		if i > 0 {
			r.rest.WriteString("; ")
		}
		r.statement(statement)
	}
	r.endStage(len(text))
	return r.line
}

func (r *lineReader) giveUp(reason string) { r.opaque, r.intricate = cmp.Or(r.opaque, reason), true }

func (r *lineReader) endStage(end int) {
	last := &r.stages[len(r.stages)-1]
	last.end, last.rest = end, r.rest.String()
	r.rest.Reset()
}

func (r *lineReader) source(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(r.text))
	return r.text[min(int(node.Pos().Offset()), end):end]
}

func (r *lineReader) statement(s *syntax.Stmt) {
	r.background = r.background || s.Background
	switch node := s.Cmd.(type) {
	case nil, *syntax.CallExpr, *syntax.DeclClause, *syntax.TestClause:
		r.simple(s)
		return
	case *syntax.BinaryCmd:
		r.binary(node)
	case *syntax.TimeClause:
		r.intricate = true
		if r.keyword = []word{literal("time")}; node.PosixFormat {
			r.keyword = append(r.keyword, literal("-p"))
		}
		r.statement(cmp.Or(node.Stmt, &syntax.Stmt{Position: node.Pos()}))
	default:
		if r.depth == 0 {
			r.rest.WriteString(r.source(node))
		}
		r.compound(node)
	}
	if len(s.Redirs) > 0 && len(r.commands) > 0 {
		r.redirects(r.commands[len(r.commands)-1], s)
	}
}

func (r *lineReader) binary(node *syntax.BinaryCmd) {
	r.statement(node.X)
	switch piped := node.Op == syntax.Pipe || node.Op == syntax.PipeAll; {
	case piped && r.depth == 0:
		at := int(node.OpPos.Offset())
		r.endStage(at)
		r.stages = append(r.stages, stage{start: min(at+len(node.Op.String()), len(r.text))})
	case piped && r.depth == r.loops:
		r.unapprovable = "it holds a pipe inside a loop or a condition"
	case r.depth == 0:
		r.rest.WriteString(" " + node.Op.String() + " ")
	}
	r.statement(node.Y)
}

func (r *lineReader) compound(node syntax.Command) {
	r.intricate, r.keyword = true, nil
	switch node := node.(type) {
	case *syntax.IfClause, *syntax.WhileClause:
	case *syntax.CoprocClause:
		r.giveUp("it starts a coprocess")
		return
	case *syntax.Subshell:
		r.unapprovable = "it holds a subshell"
	case *syntax.ForClause:
		loop, overWords := node.Loop.(*syntax.WordIter)
		if !overWords || node.Select || changesHowCommandsRun(loop.Name.Value) {
			r.giveUp("it holds a loop that the client does not follow")
		} else {
			delete(r.variables, loop.Name.Value)
		}
	default:
		r.giveUp("it holds a group, a function, a case or arithmetic")
	}
	r.loops++
	r.inside(node)
	r.loops--
}

// inside reads the statements and words that node holds.
func (r *lineReader) inside(node syntax.Node) {
	r.depth++
	syntax.Walk(node, func(inner syntax.Node) bool {
		switch inner := inner.(type) {
		case *syntax.Stmt:
			r.statement(inner)
			return false
		case *syntax.Word:
			r.word(inner, "")
			return false
		}
		return true
	})
	r.depth--
}

func (r *lineReader) simple(s *syntax.Stmt) {
	c := &command{words: r.keyword, stage: len(r.stages) - 1}
	keywords := len(r.keyword)
	r.commands, r.keyword = append(r.commands, c), nil
	switch node := s.Cmd.(type) {
	case *syntax.CallExpr:
		r.call(c, node)
	case *syntax.DeclClause:
		c.words = append(c.words, literal(node.Variant.Value))
		for _, assign := range node.Args {
			if c.words = append(c.words, r.assignment(assign)); assign.Value != nil && shell.IsOnly[*syntax.CmdSubst](assign.Value) {
				r.giveUp(substitution)
			}
		}
	case *syntax.TestClause:
		r.intricate = true
		c.words = append(c.words, fields(r.source(node))...)
		r.inside(node.X)
	}
	if s.Cmd != nil {
		c.text = r.source(s.Cmd)
	}
	if keywords > 0 || len(s.Redirs) > 0 && s.Cmd != nil && s.Cmd.End().After(s.Redirs[0].Pos()) || strings.Contains(c.text, "\\\n") {
		c.text = joinTexts(c.words)
	}
	r.redirects(c, s)
	c.source = c.text
	if len(s.Redirs) > 0 {
		c.source = strings.TrimSpace(joinTexts(c.words[:keywords]) + " " + strings.TrimRight(r.source(s), ";& "))
	}
	c.indirect = slices.ContainsFunc(c.words, func(w word) bool { return w.indirect })
	switch last := &r.stages[len(r.stages)-1]; {
	case r.depth > 0:
	case last.first == nil && r.rest.Len() == 0:
		last.first = c
	default:
		r.rest.WriteString(c.text)
	}
}

func (r *lineReader) call(c *command, node *syntax.CallExpr) {
	if len(c.words) == 0 {
		c.assignments, c.words = len(node.Assigns), make([]word, 0, len(node.Assigns)+len(node.Args))
	}
	r.intricate = r.intricate || len(node.Assigns) > 0
	for _, assign := range node.Assigns {
		w := r.assignment(assign)
		if c.words = append(c.words, w); len(node.Args) == 0 && assign.Name != nil {
			r.remember(assign.Name.Value, w)
		}
	}
	previous := ""
	for _, arg := range node.Args {
		w := r.word(arg, previous)
		c.words, previous = append(c.words, w), w.value
	}
}

func (r *lineReader) remember(name string, assignment word) {
	if changesHowCommandsRun(name) {
		r.giveUp("it sets " + name)
	}
	if r.variables == nil {
		r.variables = map[string]word{}
	}
	_, assignment.value, _ = strings.Cut(assignment.value, "=")
	r.variables[name] = assignment
}

func changesHowCommandsRun(variable string) bool {
	return wordlist.Has(" BASH_ENV BASHOPTS CDPATH ENV GLOBIGNORE HOME IFS PATH PROMPT_COMMAND PS4 SHELLOPTS ", variable) ||
		strings.HasPrefix(variable, "LD_") || strings.HasPrefix(variable, "DYLD_")
}

func (r *lineReader) redirects(c *command, s *syntax.Stmt) {
	for _, node := range s.Redirs {
		if s.Cmd != nil && s.Cmd.End().After(node.Pos()) {
			r.giveUp("it has a redirect before an argument")
		}
		if node.Op == syntax.Hdoc || node.Op == syntax.DashHdoc {
			r.hereDocument(node)
			continue
		}
		target := r.word(node.Word, "")
		copies := node.Op == syntax.DplIn || node.Op == syntax.DplOut
		switch {
		case node.Op == syntax.WordHdoc, copies && isNumber(target.value), target.value == "/dev/null":
		case copies && target.value == "-", node.Op == syntax.RdrInOut:
			r.giveUp("it has a redirect that the client does not follow")
		default:
			reads := node.Op == syntax.RdrIn || node.Op == syntax.DplIn
			use := access{word: target, reads: reads, writes: !reads, changing: !reads, redirected: true}
			c.redirects = append(c.redirects, use)
		}
	}
}

func (r *lineReader) hereDocument(node *syntax.Redirect) {
	after, _, _ := strings.Cut(r.text[min(int(node.Word.End().Offset()), len(r.text)):], "\n")
	if !strings.ContainsAny(r.source(node.Word), `'"\`) {
		r.giveUp("it holds a here-document that is expanded")
	} else if strings.TrimSpace(after) != "" {
		r.giveUp("it goes on after the marker of a here-document")
	}
	if node.Hdoc == nil {
		return
	}
	for _, part := range node.Hdoc.Parts {
		r.inside(part)
	}
}
