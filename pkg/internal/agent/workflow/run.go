package workflow

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/lazy"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
)

// command is the start of an agent in a script.
type command struct {
	// engine is the agent whose program it runs, and words are the arguments.
	engine string
	words  []text
	// assignments are all that the script makes, and before is its text up to the command.
	assignments []option
	before      string
	// sandboxed marks a command inside gh-aw's firewall.
	sandboxed bool
	// unparsed marks a script that seems to start the agent, and is not Bash.
	unparsed bool
}

// script is a step's run while it is searched.
type script struct {
	*scope
	text
	assignments []option
	launches    []*launch
}

func (s *scope) runLaunches() []*launch {
	run := s.step.Member("run")
	if !run.Value.Is(document.String) {
		return nil
	}
	r := &script{scope: s, text: textOf(s.doc, run.Value)}
	// Most scripts end here, without the cost of expanding them.
	if !mentionsAgent([]byte(r.s)) && !strings.Contains(r.s, "agent ") && !strings.Contains(r.s, "inputs.") && !strings.Contains(r.s, "env.") {
		return nil
	}
	r.text = written{s, run}.expand()
	commands, err := shell.Commands(r.s)
	if err != nil {
		return r.unparsed()
	}
	for _, cmd := range commands {
		r.noteAssignments(cmd)
	}
	for _, cmd := range commands {
		r.search(cmd, r.from(cmd.Offset), false, 0)
	}
	return r.launches
}

func (r *script) unparsed() []*launch {
	at := startsAgent().FindStringIndex(r.s)
	if at == nil {
		return nil
	}
	start := r.slice(at[0], at[1])
	for _, name := range slices.Sorted(maps.Keys(table().Agents)) {
		if strings.HasPrefix(strings.ToLower(start.s), name) {
			return []*launch{{scope: r.scope, agent: name, at: start.span(), command: &command{unparsed: true}}}
		}
	}
	return nil
}

func (r *script) noteAssignments(cmd shell.Command) {
	rest := r.from(cmd.Offset)
	note := func(name, value string) {
		spelled := rest.spelling(name + "=" + value)
		r.assignments = append(r.assignments, optionOf(name, spelled.slice(0, len(name)).span(), spelled.from(len(name)+1)))
	}
	rest = rest.slice(0, min(len(cmd.Text), len(rest.s)))
	for _, assignment := range cmd.Assignments {
		note(assignment.Name, assignment.Value.Value)
	}
	if slices.Contains([]string{"export", "declare", "local", "readonly", "env", "sudo"}, cmd.Name()) {
		for _, word := range cmd.Words[1:] {
			if name, value, assigns := strings.Cut(word.Value, "="); assigns && !strings.HasPrefix(name, "-") {
				note(name, value)
			}
		}
	}
}

// search finds the agent that a command starts, also through wrappers. rest is the script from the command on.
func (r *script) search(cmd shell.Command, rest text, sandboxed bool, depth int) {
	const deepest = 8
	if len(cmd.Words) == 0 || depth > deepest {
		return
	}
	// Inside the sandbox, gh-aw starts the agent through a script of its own.
	for i := range cmd.Words {
		if i > 0 && !sandboxed {
			break
		}
		if name := r.agentFor(cmd.Words[i]); name != "" {
			r.add(name, cmd.Words[i:], rest, sandboxed)
			return
		}
	}
	inner := r.source.Catalogue.Inner(cmd)
	if end := slices.Index(cmd.Values(), "--"); path.Base(cmd.Name()) == "awf" && end > 0 {
		inner, sandboxed = []shell.Command{shell.FromWords(cmd.Words[end+1:])}, true
		if end == len(cmd.Words)-2 {
			inner, _ = shell.Commands(cmd.Words[end+1].Value) // what does not parse starts nothing
		}
	}
	for _, wrapped := range inner {
		r.search(wrapped, rest, sandboxed, depth+1)
	}
}

// agentFor returns the agent whose program or package a word names, or "".
func (r *script) agentFor(word shell.Word) string {
	program := word.Value
	if name := wholeVariable().FindStringSubmatch(program); name != nil {
		if values := r.valuesOf(name[1]); len(values) == 1 {
			program = values[0].s
		}
	}
	if at := strings.LastIndexByte(program, '@'); at > 0 {
		program = program[:at]
	}
	base := strings.TrimSuffix(path.Base(program), ".exe")
	if base == "agent" && !bytes.Contains(bytes.ToLower(r.doc.Data), []byte("cursor")) || base != "agent" && !mentionsAgent([]byte(program)) {
		return ""
	}
	for name, known := range table().Agents {
		if slices.Contains(known.Programs, program) || slices.Contains(known.Programs, base) {
			return name
		}
	}
	return ""
}

func (r *script) add(name string, words []shell.Word, rest text, sandboxed bool) {
	if len(words) > 1 && table().Agents[name].Idle.match(words[1].Value) {
		return
	}
	// Each launch copies and searches the script up to its command.
	before := r.s[:len(r.s)-len(rest.s)]
	if !r.spend(len(before) / 4) {
		return
	}
	started := &command{engine: name, assignments: r.assignments, before: r.shown(before), sandboxed: sandboxed}
	l := &launch{scope: r.scope, agent: name, command: started}
	if sandboxed || isLockFile(r.inJob().doc) {
		l.agent = agentic
	}
	for i, word := range words {
		// A word of an inner script may be spelled otherwise in the outer one.
		at := max(strings.Index(rest.s, word.Text), 0)
		spelled := rest.slice(at, min(at+len(word.Text), len(rest.s)))
		if rest = rest.from(at); spelled.s == word.Text {
			rest = rest.from(len(word.Text))
		}
		if i == 0 {
			l.at = spelled.span()
		} else {
			started.words = append(started.words, r.arguments(word, spelled)...)
		}
	}
	r.launches = append(r.launches, l)
}

var (
	anyVariable   = lazy.Regexp(`\$(\w+|[@*])|\$\{(\w+)[^}]*\}`)
	wholeVariable = lazy.Regexp(`^\$\{?(\w+)\}?$`)
	quotedText    = lazy.Regexp(`(?s)"(?:\\.|[^"\\])*"|'[^']*'`)
)

// valuesOf returns all that a shell variable is set to, by the workflow and by the script.
func (r *script) valuesOf(name string) []text {
	var values []text
	if variable, found := r.variable(name); found {
		values = append(values, variable.expand())
	}
	for _, assigned := range collect.Where(r.assignments, func(o option) bool { return o.name == name }) {
		values = append(values, assigned.values...)
	}
	return values
}

// arguments returns the arguments that a word becomes.
func (r *script) arguments(word shell.Word, spelled text) []text {
	value := spelled.spelling(word.Value)
	if word.Literal {
		return []text{value}
	}
	isQuoted := strings.HasPrefix(word.Text, `"`) && strings.HasSuffix(word.Text, `"`) || !strings.ContainsAny(quotedText().ReplaceAllString(word.Text, ""), "$`")
	isQuoted = isQuoted && !strings.Contains(word.Text, "[@]") && !strings.Contains(word.Text, "$@")
	var pieces []text
	done := 0
	for _, at := range anyVariable().FindAllStringSubmatchIndex(value.s, -1) {
		name := value.s[max(at[2], at[4]):max(at[3], at[5])]
		pieces, done = append(pieces, value.slice(done, at[0]), r.substitute(name, value.slice(at[0], at[1]), isQuoted)), at[1]
	}
	filled := join(append(pieces, value.from(done)), "")
	if len(word.Commands) > 0 {
		// The text before a substitution may be a flag's name.
		start := max(min(strings.IndexAny(value.s, "$`"), len(value.s)), 0)
		filled = join([]text{value.slice(0, start), r.newHole(hole{shown: r.shown(value.s[start:]), quoted: isQuoted}, value.from(start))}, "")
	}
	if isQuoted {
		return []text{filled}
	}
	return filled.split(" \t\n")
}

// substitute returns a variable's value where it has just one that is spelled out, and else a hole.
func (r *script) substitute(name string, at text, isQuoted bool) text {
	values, setters := r.valuesOf(name), r.stepsSetting(name)
	if len(values) == 1 && len(setters) == 0 && wholeVariable().MatchString(at.s) && !strings.ContainsAny(values[0].s, "$`") && !strings.HasPrefix(values[0].s, "(") {
		if holes := r.holesIn(values[0].s); !slices.ContainsFunc(holes, func(h *hole) bool { return !h.plain }) {
			return values[0]
		}
	}
	isFlag := func(value text) bool { return strings.HasPrefix(value.s, "-") }
	h := hole{shown: at.s, quoted: isQuoted && !slices.ContainsFunc(values, isFlag), plain: len(values) == 0 && table().Plain.match(name)}
	h.sources = collect.Map(values, func(value text) *document.Node { return document.Plain(r.pinned(value.s)) })
	h.sources = append(h.sources, collect.Map(setters, essence)...)
	return r.newHole(h, at)
}
