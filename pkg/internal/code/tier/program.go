package tier

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
)

// program is a parsed entry. docs/reference/tier-catalogue.md describes the notation.
type program struct {
	system        bool // part of the operating system, so never a package manager's tool
	style         style
	version       []string    // what prints the version or help when it comes first
	takes         []*selector // flags that take a value
	globalOptions []globalOption
	usual         string // the arguments that complete a command which is cut short
	uses          []*use
	selectors     []*selector // those of all uses; the first that matches decides
	takingCode    []*selector // those whose last operands are code
}

// style is how a program reads its arguments. The default is getopt.
type style uint8

const (
	wordFlags   style = 1 << iota // -name is one flag, and the same as --name
	slashFlags                    // /s
	plusFlags                     // +nightly
	anyCase                       // flags and operands ignore case
	abbreviates                   // a long flag may be cut short
	local                         // a file that projects keep, such as gradlew
	readsSQL                      // standard input is SQL
)

var styleNames = [...]string{"words", "slashes", "plus", "anycase", "abbreviates", "local", "sql"}

// globalOption is a harmless option that may stand after the subcommands in path, and so hides the next one from a text rule.
type globalOption struct {
	after []string
	text  string
}

// frequency says whether a rule that admits a use takes its tier.
type frequency uint8

const (
	ordinary    frequency = iota
	escape                // reported beside the rule's tier
	onlySpelled           // counts only where the rule spells it out
)

// use is one thing that a program does.
type use struct {
	Rating
	frequency   frequency
	selectors   []*selector
	deny        []string // where the patterns cannot be derived from the selectors
	also        []string // rare spellings of the flag, which denies stop but no rule is rated by
	bundled     []string // the letters that may stand before the deciding one, in one word
	alone       string   // one more such letter, which is often given by itself
	exampleText string   // the examples, without the program's name

	once     sync.Once
	examples []*arguments
}

const listSeparator = " ; "

func (p *program) add(f field) error {
	switch f.key {
	case "style":
		for name := range strings.SplitSeq(f.value, " ") {
			at := slices.Index(styleNames[:], name)
			if at < 0 {
				return fmt.Errorf("unknown style %q", name)
			}
			p.style |= 1 << at
		}
	case "version":
		p.version = strings.Split(f.value, " ")
	case "takes":
		selectors, err := p.parseSelectors(f.value, nil)
		p.takes = append(p.takes, selectors...)
		return err
	case "global":
		for text := range strings.SplitSeq(f.value, listSeparator) {
			at := max(strings.Index(" "+text, " -"), 0)
			p.globalOptions = append(p.globalOptions, globalOption{strings.Fields(text[:at]), text[at:]})
		}
	case "usual":
		p.usual = f.value
	case "eg", "deny", "also", "bundled", "alone":
		if len(p.uses) == 0 {
			return errors.New("must follow a tier")
		}
		switch last := p.uses[len(p.uses)-1]; f.key {
		case "eg":
			last.exampleText = f.value
		case "bundled":
			last.bundled = strings.Fields(f.value)
		case "alone":
			last.alone = f.value
		case "deny":
			last.deny = strings.Split(f.value, listSeparator)
		default:
			last.also = strings.Fields(f.value)
		}
	default:
		return p.addUse(f)
	}
	return nil
}

func (p *program) addUse(f field) (err error) {
	u := &use{}
	key := f.key
	if rest, ok := strings.CutPrefix(key, "escape "); ok {
		key, u.frequency = rest, escape
	} else if rest, ok := strings.CutPrefix(key, "named "); ok {
		key, u.frequency = rest, onlySpelled
	}
	if len(key) < 3 || key[0] < '0' || key[0] > '4' || key[1] != ' ' {
		return errors.New("want a tier and a reason")
	}
	u.Rating = Rating{Tier(key[0] - '0'), key[2:]}
	if u.selectors, err = p.parseSelectors(f.value, u); err != nil {
		return err
	}
	for _, s := range u.selectors {
		if s.trailingCode != plainWord {
			p.takingCode = append(p.takingCode, s)
		}
		if slices.ContainsFunc(s.terms, func(t term) bool { return t.flags != nil && t.value != nil }) {
			p.takes = append(p.takes, s)
		}
	}
	p.uses = append(p.uses, u)
	p.selectors = append(p.selectors, u.selectors...)
	return nil
}

// examplesOf returns the parsed examples of u. A lone $ is the program with no arguments.
func (p *program) examplesOf(u *use) []*arguments {
	u.once.Do(func() {
		if u.exampleText == "" {
			return
		}
		for text := range strings.SplitSeq(u.exampleText, listSeparator) {
			if commands, err := shell.Commands("x " + strings.TrimSuffix(text, "$")); err == nil {
				u.examples = append(u.examples, p.parse(commands[0].Words[1:]))
			}
		}
	})
	return u.examples
}

// match returns the first selector that fits, or nil.
func (p *program) match(args *arguments) *selector {
	s, _ := collect.First(p.selectors, func(s *selector) bool { return s.matches(args) })
	return s
}

// rateWords rates plain words against one of the entries that are tables, not programs.
func rateWords(table string, words ...string) (Rating, bool) {
	p := builtin(table)
	if p == nil {
		return Rating{}, false
	}
	args := arguments{program: p, operands: make([]operand, len(words))}
	for i, word := range words {
		args.operands[i].value = word
	}
	if s := p.match(&args); s != nil {
		return s.use.Rating, true
	}
	return Rating{}, false
}

func (p *program) hasSubcommands() bool {
	return slices.ContainsFunc(p.selectors, func(s *selector) bool {
		return s.use.frequency == ordinary && len(s.path) > 0 && len(s.path[0].words) > 0
	})
}
