package tier

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// selector is one comma-separated condition of a use.
type selector struct {
	use   *use     // nil in a list of flags that take values
	path  []choice // the leading operands
	deep  bool     // any operands may come before the path
	bare  bool     // no operand may follow the path
	terms []term
	tail  class // what the operands after the path are, if they are code
}

// term asks for a flag or, where flags is nil, an operand after the path.
type term struct {
	flags   []string
	value   *choice
	absent  bool
	leading bool // the flag stands before the first operand
	last    bool // the operand is the last one
}

// choice is a set of words.
type choice struct {
	words   []string
	globs   []wildcard.Pattern
	class   class
	regexp  func() (*regexp.Regexp, error)
	anyCase bool
}

// class is a kind of argument, written in angle brackets.
type class uint8

const (
	plain class = iota
	// Code, which is rated in its turn.
	commandCode    // a program and its arguments
	execCode       // the same, up to ; or +
	lineCode       // shell text
	packageCode    // a package's program, installed or else fetched
	downloadCode   // a package's program, fetched
	toolCode       // a project's script or an installed package's program
	moduleCode     // a Python module
	scriptCode     // a file
	sqlCode        // SQL
	powerShellCode // PowerShell text
	batchCode      // cmd.exe text
	// Tests of one word.
	secretFile
	credentialFile // a secret file outside the project
	guardedFile    // a file whose change is tier 4
	secretName
	loopbackURL
)

var classNames = [...]string{
	"", "<command>", "<exec>", "<line>", "<package>", "<download>", "<tool>", "<module>", "<script>", "<sql>",
	"<powershell>", "<batch>", "<secret>", "<credential>", "<guarded>", "<token>", "<loopback>",
}

func (c class) isCode() bool { return c != plain && c < secretFile }

func (p *program) parseSelectors(text string, u *use) ([]*selector, error) {
	selectors := make([]*selector, 0, strings.Count(text, ", ")+1)
	for part := range strings.SplitSeq(text, ", ") {
		s := &selector{use: u}
		for token := range strings.SplitSeq(part, " ") {
			if err := p.addToken(s, token); err != nil {
				return nil, err
			}
		}
		selectors = append(selectors, s)
	}
	return selectors, nil
}

func (p *program) addToken(s *selector, token string) error {
	switch token {
	case "any":
		return nil
	case "$":
		s.bare = true
		return nil
	case "...":
		s.deep = true
		return nil
	}
	if token == "_" || strings.HasPrefix(token, "_/") { // YAML reserves a leading *
		token = "*" + token[1:]
	}
	var t term
	token, t.absent = strings.CutPrefix(token, "not:")
	token, t.leading = strings.CutPrefix(token, "^")
	token, t.last = strings.CutPrefix(token, "last:")
	token, isOperand := strings.CutPrefix(token, "~")
	if !isOperand && !t.last && p.isFlag(token) {
		names, value, hasValue := strings.Cut(token, "=")
		t.flags, token = strings.Split(names, "|"), value
		if !hasValue {
			s.terms = append(s.terms, t)
			return nil
		}
	}
	value, err := parseChoice(token, t.flags != nil || p.style&anyCase != 0)
	switch {
	case t.flags != nil || isOperand || t.last:
		t.value = new(value)
		s.terms = append(s.terms, t)
	case value.class.isCode():
		s.tail = value.class
	default:
		s.path = append(s.path, value)
	}
	return err
}

func parseChoice(text string, anyCase bool) (choice, error) {
	c := choice{anyCase: anyCase}
	if expression, ok := strings.CutPrefix(text, "re:"); ok {
		c.regexp = sync.OnceValues(func() (*regexp.Regexp, error) { return regexp.Compile(expression) })
		return c, nil
	}
	if text == "" || text[0] == '<' {
		at := slices.Index(classNames[:], text)
		if at <= 0 {
			return c, fmt.Errorf("unknown argument %q", text)
		}
		c.class = class(at)
		return c, nil
	}
	c.words = strings.Split(text, "|")
	if strings.Contains(text, "*") {
		c.words = slices.DeleteFunc(c.words, func(word string) bool {
			if anyCase {
				word = strings.ToLower(word)
			}
			isGlob := strings.Contains(word, "*")
			if isGlob {
				c.globs = append(c.globs, wildcard.Stars(word))
			}
			return isGlob
		})
	}
	return c, nil
}

// names reports whether c lists word itself.
func (c *choice) names(word string) bool {
	if !c.anyCase {
		return slices.Contains(c.words, word)
	}
	return slices.ContainsFunc(c.words, func(own string) bool { return strings.EqualFold(own, word) })
}

func (c *choice) has(word string) bool {
	switch {
	case c.class != plain:
		return c.class.isCode() || c.class.has(word)
	case c.regexp != nil:
		expression, err := c.regexp()
		return err == nil && expression.MatchString(word)
	case c.names(word):
		return true
	}
	if c.anyCase && c.globs != nil {
		word = strings.ToLower(word)
	}
	return slices.ContainsFunc(c.globs, func(glob wildcard.Pattern) bool { return glob.Match(word) })
}

// isOpen reports whether c takes any word.
func (c *choice) isOpen() bool { return len(c.globs) == 1 && c.globs[0] == wildcard.Any }

// pathEnd returns how many operands the path takes, or -1 if they do not fit it.
func (s *selector) pathEnd(operands []operand) int {
	for start := 0; start+len(s.path) <= len(operands); start++ {
		if s.agrees(operands[start:]) {
			return start + len(s.path)
		}
		if !s.deep {
			break
		}
	}
	return -1
}

// agrees reports whether operands fit the path as far as both go.
func (s *selector) agrees(operands []operand) bool {
	for i := range min(len(s.path), len(operands)) {
		if !s.path[i].has(operands[i].value) {
			return false
		}
	}
	return true
}

func (s *selector) matches(args *arguments) bool {
	if s.tail != plain {
		return args.tailOf == s
	}
	return s.holds(args)
}

// holds is matches without regard to the tail.
func (s *selector) holds(args *arguments) bool {
	end := s.pathEnd(args.operands)
	if end < 0 || s.bare && (end < len(args.operands) || len(args.code) > 0) {
		return false
	}
	for i := range s.terms {
		if t := &s.terms[i]; (s.find(t, args, end) >= 0) == t.absent {
			return false
		}
	}
	return true
}

// find returns the position of the first word that meets t, or -1.
func (s *selector) find(t *term, args *arguments, pathEnd int) int {
	if t.flags == nil {
		for i := pathEnd; i < len(args.operands); i++ {
			if (!t.last || i == len(args.operands)-1) && t.value.has(args.operands[i].value) {
				return args.operands[i].at
			}
		}
		return -1
	}
	// A shortened flag may raise a tier, but never earns a lower one.
	shortened := args.program.style&abbreviates != 0 && s.use.Tier == Destructive && !t.absent
	if (t.absent || s.use.Tier == ReadOnly) && t.value == nil && args.switchesOff(t.flags) {
		return -1
	}
	for _, f := range args.flags {
		if (!t.leading || f.after == 0) && args.program.isOneOf(f.name, t.flags, shortened) && (t.value == nil || t.value.has(f.value)) {
			return f.at
		}
	}
	return -1
}

// key returns the term that tells this use from milder ones, or nil where the path does.
func (s *selector) key() *term {
	for i := len(s.terms) - 1; i >= 0; i-- {
		if !s.terms[i].absent {
			return &s.terms[i]
		}
	}
	return nil
}

// code returns the kind of code that the selector takes, as operands or as a flag's value.
func (s *selector) code() class {
	if key := s.key(); s.tail == plain && key != nil && key.value != nil && key.value.class.isCode() {
		return key.value.class
	}
	return s.tail
}
