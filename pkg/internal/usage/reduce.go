package usage

import (
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/lazy"
	"github.com/permgate/permgate/pkg/internal/lib/paths"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
)

const (
	standIn = "x"
	// mostTrials bounds the work on one command.
	mostTrials = 2000
)

var (
	idPattern    = lazy.Regexp(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b[0-9]{2,}\b|[a-z0-9]*[0-9][a-z0-9]*`)
	plainPattern = lazy.Regexp(`^[\w./~*=:,+-]{1,80}$`)
	urlPattern   = lazy.Regexp(`^["']?(\w+://)(?:[^/]*@)?([\w.-]+)`)
)

// edit is a stretch of an input that should not be published, with what may take its place, best first.
type edit struct {
	start, end int
	choices    []string
}

// reducer removes from one input all that its findings do not depend on. It
// checks each step against the settings, so no rule or tier has to be foreseen.
type reducer struct {
	text   string
	same   func(text string) bool
	trials int
}

// reduce returns a call's input without home folders, ids and free text.
func (x *examiner) reduce(call agent.Call, project string) string {
	want := x.examine(call)
	facts := want.facts()
	edits, parsed := commandEdits(call.Input, project)
	switch {
	case rule.PathTool(call.Tool) != "":
		edits = []edit{{0, len(call.Input), pathChoices(call.Input, project)}}
	case !isShell(call.Tool):
		return call.Input
	case !parsed || call.Tool == "PowerShell":
		edits = fieldEdits(call.Input, project)
	}
	r := reducer{text: call.Input, same: func(text string) bool {
		text = strings.TrimSpace(secret.Mask(text))
		got := x.examine(agent.Call{Tool: call.Tool, Input: text})
		return text != "" && got.destructive == want.destructive && slices.Equal(got.facts(), facts)
	}}
	r.apply(edits)
	return strings.TrimSpace(secret.Mask(r.text))
}

// try makes text the current one if it gives the same findings.
func (r *reducer) try(text string) bool {
	r.trials++
	if r.trials > mostTrials || !r.same(text) {
		return false
	}
	r.text = text
	return true
}

// apply makes as many of the edits as it can. It works from the end, so that offsets hold.
func (r *reducer) apply(edits []edit) {
	if len(edits) == 0 {
		return
	}
	var all strings.Builder
	done := 0
	for _, e := range edits {
		all.WriteString(r.text[done:e.start] + e.choices[0])
		done = e.end
	}
	switch e := edits[0]; {
	case r.try(all.String() + r.text[done:]):
	case len(edits) > 1:
		r.apply(edits[len(edits)/2:])
		r.apply(edits[:len(edits)/2])
	case !slices.ContainsFunc(e.choices[1:], func(choice string) bool { return r.try(r.text[:e.start] + choice + r.text[e.end:]) }):
		r.shrink(e.start, e.end)
	}
}

// shrink deletes what it can of a stretch that cannot go whole, such as the script of sh -c.
func (r *reducer) shrink(start, end int) {
	after := len(r.text) - end
	// Whole lines go first, because half a line seldom parses.
	for _, separators := range []string{"\n", " \t\n\"'();"} {
		r.delete(piecesOf(r.text[:len(r.text)-after], start, separators))
	}
	end = len(r.text) - after
	r.try(r.text[:start] + rule.CollapseBlanks(r.text[start:end]) + r.text[end:])
	end = len(r.text) - after
	for _, home := range []string{"~", "/home/user"} {
		if r.try(r.text[:start] + paths.ReplaceHomes(r.text[start:end], home) + r.text[end:]) {
			return
		}
	}
}

// delete removes as many of the pieces as it can, or else puts a stand-in for them.
func (r *reducer) delete(pieces []edit) {
	if len(pieces) == 0 {
		return
	}
	before, after := r.text[:pieces[0].start], r.text[pieces[len(pieces)-1].end:]
	switch {
	case r.try(before + after):
	case len(pieces) == 1:
		r.try(before + standIn + after)
	default:
		r.delete(pieces[len(pieces)/2:])
		r.delete(pieces[:len(pieces)/2])
	}
}

// piecesOf returns each stretch of text between separators, from start on.
func piecesOf(text string, start int, separators string) []edit {
	var pieces []edit
	for at := start; at < len(text); at++ {
		size := strings.IndexAny(text[at:], separators)
		if size < 0 {
			size = len(text) - at
		}
		if size > 0 {
			pieces = append(pieces, edit{start: at, end: at + size})
		}
		at += size
	}
	return pieces
}

// commandEdits lists, in order, what should go from a Bash command line.
func commandEdits(line, project string) (edits []edit, parsed bool) {
	if _, err := shell.Parse(line); err != nil { // it enforces the limits
		return nil, false
	}
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(line), "")
	if err != nil {
		return nil, false
	}
	span := func(node syntax.Node) (start, end int) {
		end = min(int(node.End().Offset()), len(line))
		return min(int(node.Pos().Offset()), end), end
	}
	prose, handled := map[*syntax.Word]bool{}, map[*syntax.Word]bool{}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Comment:
			start, end := span(node)
			edits = append(edits, edit{start, end, []string{""}})
		case *syntax.CallExpr:
			markProse(node.Args, prose)
		case *syntax.Assign:
			prose[node.Value] = true
		case *syntax.Redirect:
			prose[node.Word] = node.Op == syntax.WordHdoc
			handled[node.Word], handled[node.Hdoc] = node.Op == syntax.Hdoc || node.Op == syntax.DashHdoc, true
			if node.Hdoc != nil {
				// The body's span ends inside or just before the closing line.
				start, end := span(node.Hdoc)
				edits = append(edits, edit{start, start + strings.LastIndexByte(line[start:end], '\n') + 1, []string{""}})
			}
		case *syntax.Word:
			start, end := span(node)
			if choices := wordChoices(line[start:end], project, prose[node]); choices != nil && !handled[node] {
				edits = append(edits, edit{start, end, choices})
			}
			return false
		}
		return true
	})
	slices.SortFunc(edits, func(a, b edit) int { return a.start - b.start })
	done := 0
	return slices.DeleteFunc(edits, func(e edit) bool {
		overlaps := e.start < done
		done = max(done, e.end)
		return overlaps
	}), true
}

// fieldEdits keeps only the first word of a line that cannot be read as Bash.
func fieldEdits(line, project string) []edit {
	end := strings.IndexAny(line+" ", " \t\n")
	var edits []edit
	if choices := wordChoices(line[:end], project, false); choices != nil {
		edits = append(edits, edit{0, end, choices})
	}
	if end < len(line) {
		edits = append(edits, edit{end, len(line), []string{"", " " + standIn, ` "`}})
	}
	return edits
}

// markProse notes the arguments that are free text even where they are single words.
func markProse(words []*syntax.Word, prose map[*syntax.Word]bool) {
	program := ""
	for i, word := range words {
		switch text := word.Lit(); text {
		case "echo", "printf", "grep", "egrep", "rg", "ag", "claude", "say":
			for _, operand := range words[i+1:] {
				prose[operand] = !strings.HasPrefix(operand.Lit(), "-")
			}
			return
		case "git", "hg", "jj", "svn", "gh", "glab":
			program = text
		default:
			name, _, attached := strings.Cut(text, "=")
			isLong := slices.Contains([]string{"--message", "--title", "--body", "--description", "--comment", "--notes", "--grep", "--search", "--prompt"}, name)
			isShort := program != "" && slices.Contains([]string{"-m", "-am", "-t", "-b", "-f", "-F"}, name) && (program == "gh" || strings.HasSuffix(name, "m"))
			if isLong && attached || program != "" && len(text) > 2 && strings.HasPrefix(text, "-m") {
				prose[word] = true
			} else if (isLong || isShort) && i+1 < len(words) {
				prose[words[i+1]] = true
			}
		}
	}
}

// wordChoices returns what may replace a word, or nil if it can stay.
func wordChoices(word, project string, prose bool) []string {
	flag, value := "", word
	if name, rest, found := strings.Cut(word, "="); found && name != "" && name[0] == '-' && plainPattern().MatchString(name) {
		flag, value = name+"=", rest
	}
	var choices []string
	switch address := urlPattern().FindStringSubmatch(value); {
	case prose:
		choices = []string{standIn}
	case address != nil:
		choices = []string{address[1] + address[2] + "/", standIn}
	case !plainPattern().MatchString(paths.ReplaceHomes(value, "~")):
		choices = []string{standIn}
	default:
		choices = pathChoices(value, project)
	}
	if choices[0] == value {
		return nil
	}
	return collect.Map(choices, func(choice string) string { return flag + choice })
}

// pathChoices returns a path or a plain word without its home folder and ids, then with more and more of them.
func pathChoices(path, project string) []string {
	portable := portablePath(path, project)
	if portable != path && !strings.Contains(portable, "/") && portable != "." && portable != "~" {
		portable = "./" + portable
	}
	portable = paths.ReplaceHomes(portable, "~")
	choices := []string{withoutIDs(portable), withoutIDs(paths.ReplaceHomes(path, "~")), standIn, withoutIDs(paths.ReplaceHomes(path, "/home/user"))}
	if strings.IndexAny(portable, "/~") == 0 && strings.Count(portable, "/") > 2 {
		// A deep path outside the project tells of other projects, and may spell a home folder in another way.
		return slices.Insert(choices, 0, standIn)
	}
	return choices
}

// withoutIDs replaces numbers, hashes and UUIDs, and leaves names such as base64 and k8s.
func withoutIDs(text string) string {
	return idPattern().ReplaceAllStringFunc(text, func(word string) string {
		digits := len(collect.Where([]rune(word), unicode.IsDigit))
		isHash := len(word) >= 7 && strings.Trim(strings.ToLower(word), "0123456789abcdef-") == ""
		if isHash || digits > 3 || digits == len(word) && digits > 1 || len(word) >= 16 {
			return "1"
		}
		return word
	})
}
