package codex

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/keys"
	"github.com/permgate/permgate/pkg/internal/lib/lazy"
)

// A rule may list commands under match and not_match. Codex tries them, and drops every rule if one is wrong.

// exampleCheck holds the examples of one rule against its pattern.
type exampleCheck struct {
	*program

	places  [][]string
	anyCase bool
	at      finding.Span
}

// pathExample is an example that names by a path the program that its rule names bare.
type pathExample struct {
	path string
	at   finding.Span
}

func (c exampleCheck) check(examples *starlark.List, wanted bool) error {
	if examples == nil {
		return nil
	}
	for example := range examples.Elements() {
		words, err := c.words(example)
		if line, isLine := starlark.AsString(example); isLine {
			words, err = splitExample(line)
			c.work += len(line)
		}
		if err != nil || len(words) == 0 || c.work > maxBuilt {
			return cmp.Or(err, errOpaque)
		}
		matches := c.matches(words)
		if !matches {
			named := path.Clean(words[0])
			if words[0] = path.Base(named); words[0] == "." || words[0] == ".." {
				return errOpaque // its name is that of the folder where Codex starts
			}
			if matches = c.matches(words); matches {
				c.pathExamples = append(c.pathExamples, pathExample{named, c.at})
			}
		}
		if matches != wanted {
			return errors.New("an example under match does not match the rule, or one under not_match does")
		}
	}
	return nil
}

func (c exampleCheck) matches(words []string) bool {
	for i, choices := range c.places {
		isWord := func(choice string) bool {
			return choice == words[i] || c.anyCase && strings.EqualFold(choice, words[i])
		}
		if i >= len(words) || !slices.ContainsFunc(choices, isWord) {
			return false
		}
	}
	return true
}

// checkPathExamples reports an example whose path a host_executable of any loaded file rules out.
func (p *program) checkPathExamples(loaded []*program) {
	r := &keys.Reading{File: p.file}
	for _, example := range p.pathExamples {
		rulesOut := func(other *program) bool {
			limit, isLimited := other.hosts[path.Base(example.path)]
			return isLimited && !slices.Contains(limit.paths, example.path)
		}
		if slices.ContainsFunc(loaded, rulesOut) {
			r.Report(agent.Invalid, example.at, example.path, "is an example under match, but host_executable does not list it, so Codex may drop every rule",
				"name the program without a path")
		}
	}
}

const quotedPart = `\\.|'[^']*'|"(?:[^"\\]|\\.)*"`

var (
	// exampleToken matches a comment or a word.
	exampleToken = lazy.Regexp(`(?s)#[^\n]*|(?:[^ \t\n'"\\]|` + quotedPart + `)+`)
	quoting      = lazy.Regexp(`(?s)` + quotedPart)
	unescape     = strings.NewReplacer("\\\n", "", `\\`, `\`, `\"`, `"`, `\$`, `$`, "\\`", "`")
)

// splitExample splits at white space outside quotes. It is no shell: | and $ are text like any other.
func splitExample(line string) ([]string, error) {
	if strings.Trim(exampleToken().ReplaceAllString(line, ""), " \t\n") != "" {
		return nil, errors.New("an example has a quote that is not closed")
	}
	var words []string
	for _, token := range exampleToken().FindAllString(line, -1) {
		if token[0] != '#' {
			words = append(words, quoting().ReplaceAllStringFunc(token, unquote))
		}
	}
	return words, nil
}

func unquote(part string) string {
	switch part[0] {
	case '\\':
		return strings.TrimSuffix(part[1:], "\n")
	case '"':
		return unescape.Replace(part[1 : len(part)-1])
	default:
		return part[1 : len(part)-1]
	}
}
