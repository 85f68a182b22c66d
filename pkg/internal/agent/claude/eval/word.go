package eval

import (
	"slices"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// word is one argument or assignment.
type word struct {
	// text is as written. value lacks quotes and escapes; an expansion stays in
	// it as written unless the line itself gives its value.
	text, value string
	// glob words hold an unquoted *, ? or [.
	glob bool
	// home words start with an unquoted ~ or with $HOME, which value spells as ~.
	home bool
	// unknown words hold something whose value only running the line gives.
	unknown bool
	// indirect words hold a variable that the line sets to a known value.
	indirect bool
}

func literal(text string) word { return word{text: text, value: text} }

func joinTexts(words []word) string {
	return strings.Join(collect.Map(words, func(w word) string { return w.text }), " ")
}

func joinValues(words []word) string {
	return strings.Join(collect.Map(words, func(w word) string { return w.value }), " ")
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

const (
	unknownVariable = "it uses a variable whose value the client cannot know"
	substitution    = "it holds a command substitution"
)

// word reads an argument; previous is the value of the one before it.
func (r *lineReader) word(node *syntax.Word, previous string) word {
	w := word{text: r.source(node)}
	if len(node.Parts) == 1 { // most words, which then need no copy
		w.value = r.part(node.Parts[0], &w, previous)
	} else {
		var value strings.Builder
		for _, part := range node.Parts {
			value.WriteString(r.part(part, &w, previous))
		}
		w.value = value.String()
	}
	w.home = w.home || strings.HasPrefix(w.text, "~")
	switch {
	case w.text == "$PWD" || w.text == `"$PWD"`,
		len(w.text) > 1 && strings.HasSuffix(w.text, "$") && !strings.HasSuffix(w.text, `\$`):
		r.giveUp(unknownVariable)
	case len(w.text) > 1 && w.text[0] == '=' && w.text[1] != '=' && w.text[1] != '~':
		r.giveUp("it holds a word that zsh would expand")
	case expandsBraces(node):
		r.giveUp("it uses brace expansion")
	}
	return w
}

func (r *lineReader) part(node syntax.WordPart, w *word, previous string) string {
	switch node := node.(type) {
	case *syntax.Lit:
		w.glob = w.glob || hasGlob(node.Value)
		return shell.Unescape(node.Value, "")
	case *syntax.SglQuoted:
		if !node.Dollar {
			return node.Value
		}
	case *syntax.DblQuoted:
		if !node.Dollar {
			return r.quoted(node, w, previous)
		}
	case *syntax.ParamExp:
		return r.variable(node, w, false)
	case *syntax.ArithmExp:
		if strings.Trim(r.source(node), "0123456789$()+-*/% ") == "" {
			return r.source(node)
		}
	case *syntax.CmdSubst, *syntax.ProcSubst:
		r.giveUp(substitution)
	}
	w.unknown = true
	r.giveUp("it holds an expansion that the client does not follow")
	r.inside(node)
	return r.source(node)
}

// quoted reads "...". The client follows an expansion there only beside fixed text, which keeps it from becoming a flag.
func (r *lineReader) quoted(node *syntax.DblQuoted, w *word, previous string) string {
	hasText := slices.ContainsFunc(node.Parts, func(part syntax.WordPart) bool {
		_, isText := part.(*syntax.Lit)
		return isText
	})
	var value strings.Builder
	for _, part := range node.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			value.WriteString(shell.Unescape(part.Value, "$`\"\\"))
		case *syntax.ParamExp:
			value.WriteString(r.variable(part, w, hasText))
		case *syntax.CmdSubst:
			if message, ok := r.message(part); ok && !hasText && (takesMessage(previous) || strings.HasPrefix(w.text, "--")) {
				// The client takes this for the fixed text that it is, and does not look inside.
				value.WriteString(strings.ReplaceAll(message, "\n", " "))
				continue
			}
			if w.unknown = true; !hasText {
				r.giveUp(substitution)
			}
			r.inside(part)
			value.WriteString(r.source(part))
		default:
			value.WriteString(r.part(part, w, previous))
			r.giveUp("it holds an expansion that the client does not follow")
		}
	}
	return value.String()
}

func takesMessage(flag string) bool {
	return len(flag) > 2 && strings.HasPrefix(flag, "--") || strings.HasPrefix(flag, "-") && strings.HasSuffix(flag, "m")
}

// message returns the text of $(cat <<'END' ... END), in which agents write commit messages.
func (r *lineReader) message(node *syntax.CmdSubst) (string, bool) {
	if len(node.Stmts) != 1 || len(node.Stmts[0].Redirs) != 1 || node.Stmts[0].Cmd == nil || r.source(node.Stmts[0].Cmd) != "cat" {
		return "", false
	}
	document := node.Stmts[0].Redirs[0]
	if document.Hdoc == nil || !strings.ContainsAny(r.source(document.Word), `'"\`) {
		return "", false
	}
	text := document.Hdoc.Lit()
	return strings.TrimRight(text, "\n"), !strings.HasPrefix(text, "-")
}

// harmlessVariables are those that the client accepts inside a quoted string.
const harmlessVariables = " ? $ ! # 0 - BASHPID BASH_VERSION EUID HOSTNAME LINENO LOGNAME OLDPWD PATH PPID PWD RANDOM SECONDS SHELL" +
	" SHLVL TMPDIR UID USER "

func (r *lineReader) variable(node *syntax.ParamExp, w *word, besideText bool) string {
	text := r.source(node)
	name := strings.TrimPrefix(text, "$")
	set, isSet := r.variables[name]
	switch {
	case isSet && !set.unknown:
		w.indirect = true
		return set.value
	case name == "HOME" && strings.HasPrefix(strings.TrimPrefix(w.text, `"`), text):
		w.home = true
		return "~"
	case name == "HOME", besideText && (isSet || wordlist.Has(harmlessVariables, name)):
	default:
		r.giveUp(unknownVariable)
		r.inside(node)
	}
	w.unknown = true
	return text
}

// assignment reads NAME=value, or a bare argument of export and its kin.
func (r *lineReader) assignment(node *syntax.Assign) word {
	w := literal(r.source(node))
	switch {
	case node.Array != nil || node.Index != nil:
		r.giveUp("it sets an array")
		r.inside(node)
	case node.Value == nil:
	case shell.IsOnly[*syntax.CmdSubst](node.Value) && !node.Naked:
		w.unknown = true
		r.inside(node.Value.Parts[0])
	default:
		value := r.word(node.Value, "")
		if strings.HasPrefix(value.text, "~") {
			r.giveUp("it assigns a path with ~")
		}
		w.value, w.unknown = strings.TrimSuffix(w.text, value.text)+value.value, value.unknown
	}
	return w
}

func expandsBraces(node *syntax.Word) bool {
	open, separated, quoted := false, false, false
	for _, part := range node.Parts {
		text, isText := part.(*syntax.Lit)
		if !isText {
			quoted = quoted || open
			continue
		}
		for i := 0; i < len(text.Value); i++ {
			switch rest := text.Value[i:]; {
			case rest[0] == '\\':
				i++
			case rest[0] == '{':
				open = true
			case open && (rest[0] == ',' || strings.HasPrefix(rest, "..")):
				separated = true
			case rest[0] == '}' && (separated || quoted):
				return true
			case rest[0] == '}':
				open = false
			}
		}
	}
	return false
}

func hasGlob(text string) bool {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '*', '?', '[':
			return true
		}
	}
	return false
}

// anyUnquoted reports whether found holds at some byte outside quotes. It is
// also asked about each $ and backquote in double quotes, which stay special there.
func anyUnquoted(text string, found func(at int) bool) bool {
	var quote byte
	for i := 0; i < len(text); i++ {
		char := text[i]
		if (quote == 0 || quote == '"' && (char == '$' || char == '`')) && found(i) {
			return true
		}
		switch {
		case char == '\\' && quote != '\'':
			i++
		case char == quote:
			quote = 0
		case quote == 0 && (char == '"' || char == '\''):
			quote = char
		}
	}
	return false
}

// hasIntricateText looks for the syntax that ends the client's trust in its list of read-only commands.
func hasIntricateText(text string) bool {
	return strings.HasSuffix(text, ";") || anyUnquoted(text, func(at int) bool {
		rest, startsWord := text[at:], at == 0 || strings.IndexByte(" \t;&|", text[at-1]) >= 0
		switch rest[0] {
		case '\n', '$', '`', '!', '[', '{', '}':
			return true
		case '#':
			return startsWord
		case '~':
			return startsWord || text[at-1] == ':' || text[at-1] == '='
		}
		return rest[0] >= utf8.RuneSelf || strings.HasPrefix(rest, "\\\n") || strings.HasPrefix(rest, "<<") ||
			strings.HasPrefix(rest, "|&") || strings.HasPrefix(rest, "&>")
	})
}

// splitsWord finds the backslashes on which the client's parser and Bash may disagree.
func splitsWord(text string) bool {
	return strings.Contains(text, `\`) && !strings.Contains(text, "<<") && anyUnquoted(text, func(at int) bool {
		return strings.HasPrefix(text[at:], `\ `) || strings.HasPrefix(text[at:], "\\\n") && at > 0 && text[at-1] != ' ' && text[at-1] != '\t'
	})
}
