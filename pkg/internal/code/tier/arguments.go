package tier

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/shell"
)

// arguments is a command's words after its name, read as its program reads them.
type arguments struct {
	program    *program
	words      []shell.Word
	operands   []operand
	flags      []flag
	code       []code
	codeTaker  *selector // the one that took the last operands as code
	lacksValue *term     // the last word is this flag, and its value is missing
}

type operand struct {
	value string
	at    int // position in words
}

type flag struct {
	name, value string
	at, end     int // its words, with the value
	after       int // how many operands come before it
}

// code is arguments that the program runs.
type code struct {
	kind  argumentKind
	words []shell.Word
	at    int
}

func (p *program) isFlag(word string) bool {
	return len(word) > 1 && (word[0] == '-' || word[0] == '/' && p.style&slashFlags != 0 || word[0] == '+' && p.style&plusFlags != 0)
}

func (p *program) isOneOf(name string, flags []string, shortened bool) bool {
	if p.style&(wordFlags|slashFlags|anyCase) == 0 {
		return slices.Contains(flags, name) ||
			shortened && len(name) > 2 && slices.ContainsFunc(flags, func(own string) bool { return strings.HasPrefix(own, name) })
	}
	name = strings.TrimLeft(name, "-/")
	return slices.ContainsFunc(flags, func(own string) bool {
		own = strings.TrimLeft(own, "-/")
		if shortened && name != "" && len(name) < len(own) {
			own = own[:len(name)]
		}
		return own == name || p.style&anyCase != 0 && strings.EqualFold(own, name)
	})
}

func (p *program) parse(words []shell.Word) *arguments {
	args := &arguments{program: p, words: words, operands: make([]operand, 0, len(words))}
	onlyOperands := false
	for at := 0; at < len(words); {
		word := words[at].Value
		if !onlyOperands && p.isFlag(word) {
			onlyOperands = word == "--"
			at = args.addFlags(at)
			continue
		}
		args.codeTaker = args.codeTakerAt(word)
		if args.codeTaker != nil {
			args.code = append(args.code, code{args.codeTaker.trailingCode, words[at:], at})
			break
		}
		args.operands = append(args.operands, operand{word, at})
		at++
	}
	return args
}

// codeTakerAt returns the selector whose code starts with the next operand,
// unless an earlier one knows that operand as a subcommand.
func (a *arguments) codeTakerAt(word string) *selector {
	count := len(a.operands)
	at := slices.IndexFunc(a.program.takingCode, func(s *selector) bool { return len(s.path) == count && s.holds(a) })
	if at < 0 {
		return nil
	}
	taker := a.program.takingCode[at]
	for _, s := range a.program.selectors[:slices.Index(a.program.selectors, taker)] {
		if len(s.path) > count && s.agrees(a.operands) && s.path[count].has(word) && !s.path[count].isOpen() {
			return nil
		}
	}
	return taker
}

// addFlags reads the flags in one word, and returns the position of the next word to read.
func (a *arguments) addFlags(at int) int {
	word, style := a.words[at].Value, a.program.style
	switch {
	case word[0] == '/':
		next := at + 1
		for part := range strings.SplitSeq(strings.TrimLeft(word, "/"), "/") {
			name, value, attached := strings.Cut(part, ":")
			next = a.addFlag(name, value, attached, at)
		}
		return next
	case word[1] == '-' || word[0] == '+' || style&(wordFlags|slashFlags) != 0:
		name, value, attached := strings.Cut(word, "=")
		if !attached && style&anyCase != 0 {
			name, value, attached = strings.Cut(word, ":")
		}
		return a.addFlag(name, value, attached, at)
	case len(word) == 2:
		return a.addFlag(word, "", false, at)
	}
	// The whole word counts too, for programs that have a few flags like -version.
	a.flags = append(slices.Grow(a.flags, min(len(word), 8)), flag{name: word, at: at, end: at + 1, after: len(a.operands)})
	var seen [256]bool
	for i := 1; i < len(word) && word[i] != '='; i++ {
		if seen[word[i]] {
			continue
		}
		seen[word[i]] = true
		name := "-" + word[i:i+1]
		if a.valueTerm(name) != nil {
			return a.addFlag(name, strings.TrimPrefix(word[i+1:], "="), i+1 < len(word), at)
		}
		a.flags = append(a.flags, flag{name: name, at: at, end: at + 1, after: len(a.operands)})
	}
	return at + 1
}

func (a *arguments) addFlag(name, value string, attached bool, at int) int {
	f := flag{name: name, value: value, at: at, end: at + 1, after: len(a.operands)}
	takes := a.valueTerm(name)
	switch {
	case takes == nil && name == "--" && f.end == len(a.words): // it separates nothing
		return f.end
	case takes == nil || attached:
	case f.end == len(a.words):
		a.lacksValue = takes
	default:
		f.value = a.words[f.end].Value
		f.end++
	}
	next := f.end
	if takes.takesCode() && a.lacksValue == nil {
		next = a.addCode(takes.value.kind, f)
	}
	a.flags = append(a.flags, f)
	return next
}

// addCode takes the code that starts with a flag's value, and returns the position of the next word to read.
func (a *arguments) addCode(kind argumentKind, f flag) int {
	start, end, next := f.end-1, len(a.words), len(a.words)
	switch kind {
	case sqlCode:
		end, next = f.end, f.end
	case lineCode:
		end = f.end // the rest are the script's parameters
	case execCode:
		for i := start + 1; i < len(a.words); i++ {
			if word := a.words[i].Value; word == ";" || word == "+" && a.words[i-1].Value == "{}" {
				end, next = i, i+1
				break
			}
		}
	}
	words := a.words[start:end]
	if start == f.at {
		words = slices.Clone(words)
		words[0].Value, words[0].Text = f.value, shell.Quote(f.value)
	}
	a.code = append(a.code, code{kind, words, start})
	return next
}

// valueTerm returns the term by which a flag takes a value here, or nil. One that takes code goes first.
func (a *arguments) valueTerm(name string) *term {
	var found *term
	for _, s := range a.program.takes {
		if s.pathEnd(a.operands) < 0 {
			continue
		}
		for i := range s.terms {
			t := &s.terms[i]
			if s.use != nil && t.value == nil || t.leading && len(a.operands) > 0 || !a.program.isOneOf(name, t.flags, false) {
				continue
			}
			if t.takesCode() {
				return t
			}
			found = t
		}
	}
	return found
}

// switchesOff reports whether one of flags is undone, as by --no-dry-run or --dry-run=false.
func (a *arguments) switchesOff(flags []string) bool {
	return slices.ContainsFunc(a.flags, func(f flag) bool {
		if name, negated := strings.CutPrefix(f.name, "--no-"); negated {
			return slices.Contains(flags, "--"+name)
		}
		return f.value != "" && slices.Contains([]string{"false", "$false", "none", "0"}, strings.ToLower(f.value)) && a.program.isOneOf(f.name, flags, false)
	})
}

// asksForHelp reports whether the program only prints its version or usage. s is the selector that matched, if any.
func (a *arguments) asksForHelp(s *selector) bool {
	if len(a.words) == 0 {
		return false
	}
	first := a.words[0].Value
	if slices.Contains(a.program.version, first) || first == "--version" && (len(a.words) == 1 || a.valueTerm(first) == nil) {
		return true
	}
	// After an operand, as in `rm file --help`, BSD programs read it as one more.
	if len(a.flags) > 0 && a.flags[0].name == "--help" {
		return s == nil || a.flags[0].after <= s.pathEnd(a.operands)
	}
	return s == nil && (first == "help" || len(a.words) == 1 && (first == "version" || first == "-h"))
}
