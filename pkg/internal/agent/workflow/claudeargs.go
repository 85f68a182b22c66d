package workflow

import (
	"slices"
	"strings"
	"unicode"

	"github.com/permgate/permgate/pkg/internal/lib/lazy"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// Claude's action runs no shell on claude_args. It splits them with the npm package shell-quote, which this file follows.

const inQuotes = `"(?:\\"|[^"])*?"|'(?:\\'|[^'])*?'`

var (
	// A quote that nothing closes belongs to no word.
	argumentWord = lazy.Regexp(`(?:(?:\\['" \t]|[^\s'"])+|` + inQuotes + `)+`)
	// Before quotesFixedIn, these characters ended a word.
	olderArgumentWord = lazy.Regexp(`(?:(?:\\['"|&;()<> \t]|[^\s'"|&;()<>])+|` + inQuotes + `)+`)
	erasedVariable    = lazy.Regexp(`^\$(?:\{[^}]*\}?|[*@#?$!-]|\w+)`)
)

const quotesFixedIn = "v1.0.149"

// argument is one word of claude_args.
type argument struct {
	text
	// bareParenthesis marks one outside quotes, and apostrophe a quote that opens in the middle of a word.
	bareParenthesis, apostrophe bool
	isGlob                      bool
}

// splitArguments returns the words, and the text after an inline # that the action drops.
func splitArguments(args text, older bool) (words []argument, dropped text) {
	pattern := argumentWord()
	if older {
		pattern = olderArgumentWord()
	}
	for _, at := range pattern.FindAllStringIndex(args.s, -1) {
		word, comment := unquote(args.slice(at[0], at[1]))
		if (comment < 0 || word.s != "") && (!older || !word.isGlob) {
			words = append(words, word)
		}
		if comment >= 0 {
			return words, args.from(at[0] + comment)
		}
	}
	return words, text{}
}

// unquote returns a word's value, and the offset of a # outside quotes or -1.
func unquote(raw text) (word argument, comment int) {
	kept, quote := []text{raw.slice(0, 0)}, byte(0)
	comment = -1
	for i := 0; i < len(raw.s) && comment < 0; i++ {
		switch char := raw.s[i]; {
		case char == quote:
			quote = 0
		case quote == '\'':
			kept = append(kept, raw.slice(i, i+1))
		case char == '\\':
			if i++; i < len(raw.s) && quote != 0 && strings.IndexByte(`"\$`, raw.s[i]) < 0 {
				kept = append(kept, raw.slice(i-1, i))
			}
			kept = append(kept, raw.slice(min(i, len(raw.s)), min(i+1, len(raw.s))))
		case char == '$' && erasedVariable().MatchString(raw.s[i:]):
			i += len(erasedVariable().FindString(raw.s[i:])) - 1
		case quote != 0:
			kept = append(kept, raw.slice(i, i+1))
		case char == '"' || char == '\'':
			quote, word.apostrophe = char, word.apostrophe || char == '\'' && i > 0 && unicode.IsLetter(rune(raw.s[i-1]))
		case char == '#':
			comment = i
		default:
			word.bareParenthesis, word.isGlob = word.bareParenthesis || char == '(', word.isGlob || char == '*' || char == '?'
			kept = append(kept, raw.slice(i, i+1))
		}
	}
	word.text = join(kept, "")
	return word, comment
}

const (
	allowFlags = "--allowedTools --allowed-tools"
	denyFlags  = "--disallowedTools --disallowed-tools"
)

// actionOptions returns the flags that the action passes on, and those that a later one of the same name wipes.
// Words that it drops get an option without a name, as a hole among them may hold flags.
func actionOptions(words []argument) (options, wiped []option) {
	isValue := func(i int) bool { return i < len(words) && !strings.HasPrefix(words[i].s, "--") }
	for i := 0; i < len(words); i++ {
		if isValue(i) {
			options = append(options, option{values: []text{words[i].text}})
			continue
		}
		flag := flagOf(words[i].text)
		accumulates := wordlist.Has(allowFlags+" "+denyFlags+" --mcp-config --add-dir", flag.name)
		hasValue := isValue(i+1) && words[i+1].s != ""
		for more := hasValue; more; more = accumulates && !flag.joined && isValue(i+1) {
			i++
			flag.values = append(flag.values, words[i].text)
		}
		if !flag.joined && (!accumulates || !hasValue) {
			options = slices.DeleteFunc(options, func(earlier option) bool {
				if earlier.name == flag.name && !earlier.joined {
					wiped = append(wiped, earlier)
					return true
				}
				return false
			})
		}
		options = append(options, flag)
	}
	return options, wiped
}
