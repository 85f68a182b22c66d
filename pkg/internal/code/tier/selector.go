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
	use          *use      // nil in a list of flags that take values
	path         []wordSet // the leading operands
	anywhere     bool      // any operands may come before the path
	endsThere    bool      // no operand may follow the path
	terms        []term
	trailingCode argumentKind // what the operands after the path are, if they are code
}

// term asks for a flag or, where flags is nil, an operand after the path.
type term struct {
	flags   []string
	value   *wordSet
	absent  bool
	leading bool // the flag stands before the first operand
	last    bool // the operand is the last one
}

// takesCode reports whether the term is a flag whose value the program runs. t may be nil.
func (t *term) takesCode() bool { return t != nil && t.value != nil && t.value.kind.isCode() }

// wordSet is a set of words.
type wordSet struct {
	words   []string
	globs   []wildcard.Pattern
	kind    argumentKind
	regexp  func() (*regexp.Regexp, error)
	anyCase bool
}

// argumentKind is a kind of argument, written in angle brackets.
type argumentKind uint8

const (
	plainWord argumentKind = iota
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

var argumentKindNames = [...]string{
	"", "<command>", "<exec>", "<line>", "<package>", "<download>", "<tool>", "<module>", "<script>", "<sql>",
	"<powershell>", "<batch>", "<secret>", "<credential>", "<guarded>", "<token>", "<loopback>",
}

func (c argumentKind) isCode() bool { return c != plainWord && c < secretFile }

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
		s.endsThere = true
		return nil
	case "...":
		s.anywhere = true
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
	value, err := parseWordSet(token, t.flags != nil || p.style&anyCase != 0)
	switch {
	case t.flags != nil || isOperand || t.last:
		t.value = new(value)
		s.terms = append(s.terms, t)
	case value.kind.isCode():
		s.trailingCode = value.kind
	default:
		s.path = append(s.path, value)
	}
	return err
}

func parseWordSet(text string, anyCase bool) (wordSet, error) {
	c := wordSet{anyCase: anyCase}
	if expression, ok := strings.CutPrefix(text, "re:"); ok {
		c.regexp = sync.OnceValues(func() (*regexp.Regexp, error) { return regexp.Compile(expression) })
		return c, nil
	}
	if text == "" || text[0] == '<' {
		at := slices.Index(argumentKindNames[:], text)
		if at <= 0 {
			return c, fmt.Errorf("unknown argument %q", text)
		}
		c.kind = argumentKind(at)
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
func (c *wordSet) names(word string) bool {
	if !c.anyCase {
		return slices.Contains(c.words, word)
	}
	return slices.ContainsFunc(c.words, func(own string) bool { return strings.EqualFold(own, word) })
}

func (c *wordSet) has(word string) bool {
	switch {
	case c.kind != plainWord:
		return c.kind.isCode() || c.kind.has(word)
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
func (c *wordSet) isOpen() bool { return len(c.globs) == 1 && c.globs[0] == wildcard.Any }

// pathEnd returns how many operands the path takes, or -1 if they do not fit it.
func (s *selector) pathEnd(operands []operand) int {
	for start := 0; start+len(s.path) <= len(operands); start++ {
		if s.agrees(operands[start:]) {
			return start + len(s.path)
		}
		if !s.anywhere {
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
	if s.trailingCode != plainWord {
		return args.codeTaker == s
	}
	return s.holds(args)
}

// holds is matches without regard to trailing code.
func (s *selector) holds(args *arguments) bool {
	end := s.pathEnd(args.operands)
	if end < 0 || s.endsThere && (end < len(args.operands) || len(args.code) > 0) {
		return false
	}
	for i := range s.terms {
		t := &s.terms[i]
		if present := s.find(t, args, end) >= 0; present == t.absent {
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

// decider returns the term that tells this use from milder ones, or nil where the path does.
func (s *selector) decider() *term {
	for i := len(s.terms) - 1; i >= 0; i-- {
		if !s.terms[i].absent {
			return &s.terms[i]
		}
	}
	return nil
}

// code returns the kind of code that the selector takes, as operands or as a flag's value.
func (s *selector) code() argumentKind {
	if decider := s.decider(); s.trailingCode == plainWord && decider.takesCode() {
		return decider.value.kind
	}
	return s.trailingCode
}
