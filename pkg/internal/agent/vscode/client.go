package vscode

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dlclark/regexp2"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/ranked"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/lazy"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

const (
	terminal       = "terminal"
	wholeLine      = "matchCommandLine"
	replacesPrompt = "replaces the built-in prompt"
)

// builtInRules is policies/vscode-commands.yml.
type builtInRules struct{ Allow, Ask []string }

var builtIn = sync.OnceValue(func() *builtInRules { return document.Embedded[builtInRules]("vscode-commands.yml") })

// client decides calls as VS Code does. A rule approves or prompts; none blocks.
type client struct {
	catalogue *tier.Catalogue
	// scripts are those of the folder's package.json, which VS Code approves by itself. Most runs never ask for them.
	scripts func() *document.Node
	// replaced holds the keys that the settings have, each of which takes the place of a built-in rule.
	replaced                                      map[string]bool
	isLifted, isOff, dropsBuiltIn, asksForScripts bool

	// written counts the expressions while the settings are read.
	written ranked.Expressions

	lock        sync.Mutex
	expressions map[string]*regexp2.Regexp
	// gaveUp says that an expression took too long. From then on each counts in the way that allows more.
	gaveUp bool
}

var slashed = lazy.Regexp(`(?s)^/(.+)/([dgimsuvy]*)$`)

// errTooLarge stands for an expression that VS Code may well accept, and that would take gigabytes to compile or to run here.
var errTooLarge = errors.New("the expression is too large")

// emptyRepeat finds the least count of a repeat whose body may match nothing, so that no command is too short for it.
var emptyRepeat = lazy.Regexp(`(?:[)^$>]|\\\d+|\\[bB])\{(\d+)`)

// isTooLarge takes every such repeat to lie inside all the others.
func isTooLarge(source string) bool {
	const longest, mostRepeats = 10_000, 64
	if len(source) > longest {
		return true
	}
	repeats := 1.0
	for _, repeat := range emptyRepeat().FindAllStringSubmatch(source, -1) {
		count, _ := strconv.ParseFloat(repeat[1], 64) // too many digits give infinity
		repeats *= max(count, 1)
	}
	return repeats > mostRepeats
}

// compile returns nil for a key that is plain text.
func compile(key string) (*regexp2.Regexp, error) {
	parts := slashed().FindStringSubmatch(key)
	if parts == nil {
		return nil, nil
	}
	if isTooLarge(parts[1]) {
		return nil, errTooLarge
	}
	options := regexp2.RegexOptions(regexp2.ECMAScript)
	if strings.Contains(parts[2], "i") {
		options |= regexp2.IgnoreCase
	}
	if strings.Contains(parts[2], "m") {
		options |= regexp2.Multiline
	}
	source := parts[1]
	if strings.Contains(parts[2], "y") {
		source = "^(?:" + source + ")"
	}
	expression, err := regexp2.Compile(source, options)
	if err == nil {
		expression.MatchTimeout = 2 * time.Second
	}
	return expression, err
}

// matches holds a key against a command. inDoubt is the answer where there is no sure one.
func (c *client) matches(key, command string, inDoubt bool) bool {
	c.lock.Lock()
	defer c.lock.Unlock()
	expression, found := c.expressions[key]
	if !found && (key[0] != '/' || !slashed().MatchString(key)) {
		rest, starts := strings.CutPrefix(command, key)
		return starts && isWordByte(key[len(key)-1]) != (rest != "" && isWordByte(rest[0]))
	}
	if !found {
		expression, _ = compile(key) // nil stands for one that does not compile
		c.expressions[key] = expression
	}
	if expression == nil || c.gaveUp {
		return inDoubt
	}
	matched, err := expression.MatchString(command)
	if err != nil {
		c.gaveUp = true
		return inDoubt
	}
	return matched
}

func isWordByte(char byte) bool {
	return char == '_' || char < utf8.RuneSelf && (unicode.IsLetter(rune(char)) || unicode.IsDigit(rune(char)))
}

var lookAround = lazy.Regexp(`\(\?<?[!=](?:[^()]|\([^()]*\))*\)`)

func (c *client) Meaning(rule agent.OrderedRule) ranked.Meaning {
	key := cmp.Or(rule.Pattern, "//")
	pattern := agent.Pattern{Kind: agent.Shell, Inputs: ranked.Prefix(key)}
	meaning := ranked.Meaning{Rank: int(rule.Action), Bounded: true, Full: true}
	if rule.Options != "" {
		meaning.Extras = ranked.Options(rule)
	}
	parts := slashed().FindStringSubmatch(key)
	switch {
	case parts == nil && isWordByte(key[len(key)-1]):
		for _, boundary := range "-:./" {
			pattern.Inputs = append(pattern.Inputs, wildcard.Join(wildcard.Literal(key+string(boundary)), wildcard.Any))
		}
	case parts == nil:
		pattern.Inputs, meaning.Full = []wildcard.Pattern{wildcard.Join(wildcard.Literal(key), wildcard.Any)}, false
	case wordlist.Has(".* .+ ^.*$", parts[1]):
		pattern.Inputs = []wildcard.Pattern{wildcard.Any}
	case isTooLarge(parts[1]):
		pattern.Inputs, meaning.Bounded, meaning.Full = []wildcard.Pattern{wildcard.Any}, false, false
	default:
		pattern.Inputs, meaning.Bounded, meaning.Full = sketch(parts[1]), false, false
	}
	if !meaning.Full {
		pattern.Only = func(command string) bool { return c.matches(key, command, rule.Action == agent.Allow) }
	}
	// A prompt for the whole line misses a command in a chain.
	meaning.Full = meaning.Full && (rule.Action == agent.Allow || rule.Options == "")
	meaning.Patterns = []agent.Pattern{pattern}
	return meaning
}

func sketch(expression string) []wildcard.Pattern {
	sketches := wildcard.Sketch(lookAround().ReplaceAllString(expression, ""))
	spelled := collect.Flat(sketches, func(start wildcard.Pattern) []wildcard.Pattern {
		return []wildcard.Pattern{wildcard.Join(start, wildcard.Stars(" *")), wildcard.Join(start, wildcard.Any)}
	})
	return append(spelled, wildcard.Any)
}

func (c *client) Decide(rules []*ranked.Rule, call agent.Call) agent.Decision {
	whole := c.judge(rules, call, true)
	commands, err := shell.Commands(call.Input)
	switch {
	case c.isLifted:
		whole.Verdict, whole.Rule, whole.Reason = agent.Allow, nil, "every tool is approved"
	case call.Kind.IsFile() && agent.InProject(call.Input):
		whole.Verdict, whole.Reason = agent.Allow, "VS Code reads and edits the workspace without asking, but for the files that chat.tools.edits.autoApprove protects"
	case call.Kind != agent.Shell:
		whole.Verdict, whole.Reason = agent.Ask, "no rule matches"
	case c.isOff:
		whole.Verdict, whole.Rule, whole.Reason = agent.Ask, nil, "enableAutoApprove is off"
	case err == nil && len(commands) > 0 && whole.Verdict != agent.Ask:
		parts := collect.Map(commands, func(command shell.Command) agent.Part {
			// An assignment before a command is passed over.
			part := c.judge(rules, agent.Call{Kind: agent.Shell, Input: cmp.Or(shell.FromWords(command.Words).Text, command.Text)}, false)
			if part.Verdict == 0 && whole.Verdict == agent.Allow {
				part.Verdict, part.Rule = agent.Allow, whole.Rule
			} else if part.Verdict == 0 {
				part.Verdict, part.Reason = agent.Ask, "no rule matches"
			}
			return part
		})
		return ranked.Strictest(parts...)
	case whole.Verdict == 0:
		whole.Verdict, whole.Reason = agent.Ask, "the line cannot be split into commands"
	}
	return ranked.Strictest(whole)
}

// judge applies the rules for a whole line, or those for one command. The part has no Verdict where none matches.
func (c *client) judge(rules []*ranked.Rule, call agent.Call, isLine bool) agent.Part {
	part, _ := ranked.Judge(rules, c.catalogue, call, func(rule *ranked.Rule) bool {
		return call.Kind == agent.Shell && rule.Has(wholeLine) == isLine && rule.Ordered.Pattern != "" && c.matches(rule.Ordered.Pattern, call.Input, rule.Allows())
	})
	if isLine || part.Verdict == agent.Ask || c.dropsBuiltIn {
		return part
	}
	applies := func(key string) bool { return !c.replaced[key] && c.matches(key, call.Input, false) }
	if key, found := collect.First(builtIn().Ask, applies); found {
		part.Verdict, part.Rule, part.Reason = agent.Ask, nil, "VS Code's own rule for "+key+" prompts"
	} else if part.Verdict == 0 && (slices.ContainsFunc(builtIn().Allow, applies) || c.isPackageScript(call.Input)) {
		part.Verdict, part.Reason = agent.Allow, "VS Code approves it by itself"
	}
	return part
}

var runsScript = lazy.Regexp(`^(?:npm|pnpm|yarn)\s+(?:run(?:-script)?\s+)?([\w:.-]+)`)

func (c *client) isPackageScript(command string) bool {
	script := runsScript().FindStringSubmatch(command)
	return script != nil && !c.asksForScripts && c.scripts().Get(script[1]) != nil
}
