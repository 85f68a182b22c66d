package rule

import (
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// reviewCommand looks for the ways in which a command rule misses what it appears to match.
func (r *Rule) reviewCommand() {
	text := r.Specifier
	stem, colonStar := strings.CutSuffix(text, ":*")
	trimmed := strings.TrimSpace(text)
	switch {
	case strings.TrimSpace(stem) == "":
		r.ignore("names no command")
	case colonStar && stem == "*":
		r.suspect("matches no command: before a final :*, a * is not a wildcard", r.Tool)
	case r.Tool == "Bash" && r.isFragment(stem):
		r.Dead = &Dead{Reason: "is a piece of shell syntax, not a command", Quiet: !r.isGuard() || r.Exact}
	case trimmed != text && r.Exact && !r.isGuard() && isLoneArgument(trimmed):
		r.Dead = &Dead{Reason: "is a piece of a longer command", Quiet: true}
	case trimmed != text && (r.Exact || colonStar || strings.HasSuffix(trimmed, ":*")):
		r.suspect("misses its command because of the space at one end of the pattern", r.with(trimmed))
	case colonStar && strings.HasSuffix(stem, " ") && strings.Contains(stem, "*"):
		r.ignore("matches no command: a final :* means any arguments, not a colon, and makes each earlier * literal", r.with(text+"*"))
	case colonStar && strings.HasSuffix(stem, " "):
		r.ignore("matches no command because of the space before :*", r.with(strings.TrimSpace(stem)+" *"))
	case colonStar && wildcards(stem) > 0 && !endsInShellGlob(stem):
		r.suspect("matches only a literal *: before a final :*, a * is not a wildcard", r.withArguments(stem)...)
	case colonStar && (strings.HasSuffix(stem, "=") || strings.HasSuffix(stem, ":") && !strings.Contains(stem, "{")):
		r.suspect("matches only where a space follows the "+stem[len(stem)-1:]+": a final :* stands for further arguments", r.with(stem+"*"))
	case !colonStar && hasEarlyColonStar(text):
		mended := strings.NewReplacer(":* ", " * ", ":*|", " * | ").Replace(text)
		r.suspect("matches only a literal colon: :* is special only at the end", r.with(CollapseBlanks(mended)))
	case r.Tool == "Bash":
		r.reviewOperators(stem)
		r.reviewRegexp()
	}
}

// withArguments returns the rules for a pattern followed by any arguments or none.
func (r *Rule) withArguments(pattern string) []string {
	if strings.HasSuffix(pattern, "*") {
		return []string{r.with(pattern)}
	}
	return []string{r.with(pattern), r.with(pattern + " *")}
}

// isFragment recognises what older clients saved when a user approved a loop.
func (r *Rule) isFragment(command string) bool {
	word, _, _ := strings.Cut(command, " ")
	switch word {
	case "do", "done", "then", "else", "elif", "fi", "esac", "}":
		return true
	case "for", "while", "until":
		return !r.Exact || !strings.Contains(command, "done")
	case "if":
		return !r.Exact || !strings.Contains(command, " fi") && !strings.Contains(command, "\nfi")
	case "case":
		return !r.Exact || !strings.Contains(command, "esac")
	}
	return false
}

// isLoneArgument recognises what the client saved of a command that went on over several lines.
func isLoneArgument(text string) bool {
	return strings.ContainsAny(text[:1], `-"'`) || !strings.Contains(text, " ") && strings.ContainsAny(text, "./") && !strings.HasPrefix(text, "./")
}

// takesFiles reports whether a * in command may be meant as typed.
func takesFiles(command string) bool {
	program, rest, _ := strings.Cut(strings.TrimPrefix(command, "sudo "), " ")
	return wordlist.Has(" cat cd chmod chown cp du find grep head ls mkdir mv rm rmdir tail tree wc ", program) ||
		program == "git" && strings.HasPrefix(rest, "add ")
}

// endsInShellGlob recognises rm -rf /*, whose * is meant as typed.
func endsInShellGlob(command string) bool {
	lastWord := strings.LastIndexByte(command, ' ') + 1
	return takesFiles(command) && !strings.Contains(command[:lastWord], "*") && !strings.HasPrefix(command[lastWord:], "-")
}

// subcommandPrograms take neither a file nor a name with a colon as their first argument.
const subcommandPrograms = " aws az cargo docker gcloud gh git go helm kubectl npm pip terraform "

// hasEarlyColonStar finds git push:* --force, and leaves npm run test:* --watch and scp host:* . alone.
func hasEarlyColonStar(text string) bool {
	at := max(strings.Index(text, ":* "), strings.Index(text, ":*|"), 0)
	words := strings.Fields(text[:at])
	return len(words) == 1 || len(words) == 2 && wordlist.Has(subcommandPrograms+"chmod rm ", words[0]) && words[1] != "*"
}

// reviewOperators finds wildcard rules that span commands. The client splits a
// line first, and tries only guards on the whole of a pipeline.
func (r *Rule) reviewOperators(command string) {
	if r.Exact || r.isGuard() && strings.HasSuffix(r.Specifier, ":*") {
		return // these are also compared with the whole line
	}
	bare := strings.ReplaceAll(withoutQuoted(command), `\;`, "")
	chained := strings.Contains(bare, " && ") || strings.Contains(bare, " || ") || strings.Contains(bare, "; ")
	piped := strings.Contains(bare, " | ")
	switch {
	case strings.ContainsAny(bare, "{$`"), piped && r.isGuard():
		// So are guards on a line that the client cannot analyse.
	case chained || piped:
		r.suspect("spans several commands, but the client splits a line before it tries a wildcard")
		r.Dead.Advice = "write one rule for each command"
	case r.isGuard() && (strings.Contains(bare, "> ") || strings.Contains(bare, ">/")):
		r.suspect("stops no redirect: the client removes redirects before it tries a wildcard")
		r.Dead.Advice = "guard the file with an Edit rule"
	}
}

func withoutQuoted(text string) string {
	var bare strings.Builder
	for {
		open := strings.IndexAny(text, `"'`)
		if open < 0 {
			return bare.String() + text
		}
		bare.WriteString(text[:open] + "_")
		_, text, _ = strings.Cut(text[open+1:], text[open:open+1])
	}
}

func (r *Rule) reviewRegexp() {
	text := r.Specifier
	if r.Dead != nil || strings.ContainsAny(text, `"'$`) || takesFiles(text) {
		return
	}
	const reason = "is compared literally: * is the only wildcard in a command rule"
	before, _, dotStar := strings.Cut(text, " .*")
	choices := alternatives(text, "(|)")
	if choices == nil && !r.Exact {
		choices = alternatives(text, "{,}")
	}
	switch {
	case choices != nil:
		r.suspect(reason, collect.Map(choices, r.with)...)
	case strings.HasPrefix(text, "^"):
		r.suspect(reason, r.with(text[1:]))
	case dotStar && (wordlist.Has(subcommandPrograms, before) || before == "git push") || strings.Contains(text, ".*--"):
		r.suspect(reason, r.with(strings.ReplaceAll(text, ".*", "*")))
	}
}

// alternatives expands the first group such as {a,b}; marks holds its opening, separator and closing.
func alternatives(text, marks string) []string {
	before, rest, _ := strings.Cut(text, marks[:1])
	group, after, closed := strings.Cut(rest, marks[2:])
	if !closed || !strings.Contains(group, marks[1:2]) || strings.ContainsAny(group, " ({:") || strings.Count(group, marks[1:2]) > 16 {
		return nil
	}
	return collect.Map(strings.Split(group, marks[1:2]), func(choice string) string { return before + choice + after })
}
