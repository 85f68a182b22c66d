package tier

import (
	"slices"
	"strings"
	"unicode"
)

// rateSQL rates the statements and client commands in texts.
func rateSQL(texts ...string) rated {
	worst := rated{Rating: Rating{ReadOnly, "reads a database"}}
	var statements [][]string
	for _, text := range texts {
		statements = append(statements, sqlStatements(text)...)
		if strings.Contains(text, `\`) { // in a string, MySQL reads it as an escape and PostgreSQL does not
			statements = append(statements, sqlStatements(strings.NewReplacer(`\\`, "", `\'`, "", `\"`, "").Replace(text))...)
		}
	}
	for _, words := range statements {
		rating, listed := rateWords("table:sql", words...)
		if !listed {
			rating = Rating{Unclassified, "runs SQL that the catalogue does not know"}
		}
		worst = worst.worse(rated{Rating: rating})
	}
	return worst
}

// sqlStatements returns the lower-case words of each statement, without strings and comments.
func sqlStatements(text string) [][]string {
	statements := [][]string{nil}
	isWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(`_.\!`, r) }
	for text != "" {
		current := &statements[len(statements)-1]
		// A client's own commands, such as \dt and .tables, end with their line.
		endsWithLine := len(*current) > 0 && strings.IndexAny((*current)[0], `.\`) == 0
		switch size := len(text) - len(strings.TrimLeftFunc(text, isWord)); {
		case size > 0:
			*current, text = append(*current, strings.ToLower(text[:size])), text[size:]
		case text[0] == ';' || text[0] == '\n' && endsWithLine:
			statements, text = append(statements, nil), text[1:]
		case strings.HasPrefix(text, "--"):
			_, text, _ = strings.Cut(text, "\n")
		case strings.HasPrefix(text, "/*") && !strings.HasPrefix(text, "/*!"): // MySQL runs the latter
			_, text, _ = strings.Cut(text, "*/")
		case strings.IndexByte("'\"`", text[0]) >= 0:
			_, text, _ = strings.Cut(text[1:], text[:1])
		default:
			text = text[1:]
		}
	}
	return slices.DeleteFunc(statements, func(words []string) bool { return words == nil })
}
