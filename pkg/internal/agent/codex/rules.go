package codex

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/keys"
	"github.com/permgate/permgate/pkg/internal/agent/ranked"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/lazy"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

const (
	prefixRule  = "prefix_rule"
	networkRule = "network_rule"
	anyCase     = "canonical_matching"
)

var decisions = map[string]agent.Verdict{"allow": agent.Allow, "prompt": agent.Ask, "forbidden": agent.Deny}

var errNoJustification = errors.New("the justification is empty")

// program is a file of rules.
type program struct {
	file *agent.File
	text *document.Text
	// opaque marks one that may hold any rules.
	opaque bool
	// hosts holds, by a program's name, the only paths that stand for it.
	hosts map[string]host
	// pathExamples are the examples that match only while no host_executable rules their path out.
	pathExamples []pathExample
	// work counts the words that have been read.
	work int
}

type host struct {
	paths []string
	at    finding.Span
}

func readRules(source agent.Source, file *agent.File) *program {
	p := &program{file: file, hosts: map[string]host{}}
	data, err := source.Files.Read(file.Path)
	if err != nil {
		p.opaque = len(file.Items) > 0 // a link out of the repository
		return p
	}
	p.text = document.NewText(file.Path, data)
	file.Document = (&document.Document{Text: p.text}).Keep()
	builtin := func(name string, read func(call) error) *starlark.Builtin {
		return starlark.NewBuiltin(name, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
			err := read(call{name, args, named, p.spanOf(name, thread.CallFrame(1).Pos)})
			if err != nil && !errors.Is(err, errOpaque) {
				err = refusal{err}
			}
			return starlark.None, err
		})
	}
	err = run(p.text, starlark.StringDict{
		prefixRule: builtin(prefixRule, p.addPrefixRule), networkRule: builtin(networkRule, p.addNetworkRule), "host_executable": builtin("host_executable", p.addHost),
	})
	switch odd, isUnreadable := errors.AsType[unreadable](err); {
	case isUnreadable:
		file.Reject(odd.error, "what it grants cannot be checked")
	case errors.Is(err, errOpaque) && file.Former != nil:
		p.opaque, file.Rules, p.hosts = true, nil, nil
		file.ReviewWhole(file.Former.Digest, "is a program that permgate does not evaluate; it may allow any command, or make Codex drop every rule")
		file.Items[len(file.Items)-1].Unjudged, file.Former = true, nil
	case err != nil:
		file.Rules = nil
		file.Reject(err, "Codex drops the rules of every file, the user's included")
	}
	// Version 1 of the manifest approved such a file by its digest.
	for i, problem := range file.Problems {
		if problem.Kind == agent.Invalid {
			file.Problems[i].Since = format.V2
		}
	}
	// Only a system that ignores letter case loads a folder that is spelled otherwise, and none loads such a file.
	if !strings.HasSuffix(file.Path, ".rules") || !strings.Contains("/"+file.Path, "/"+folder+"/rules/") {
		file.Rules = collect.Where(file.Rules, agent.Rule.Allows)
	}
	return p
}

// spanOf covers a call from its name to the end of that line. at is its parenthesis.
func (p *program) spanOf(name string, at syntax.Position) finding.Span {
	lineStart, lineEnd := p.text.Line(int(at.Line))
	return p.text.Span(max(p.text.Offset(int(at.Line), int(at.Col))-len(name), lineStart), lineEnd)
}

// call is one of Codex's functions with its arguments.
type call struct {
	name  string
	args  starlark.Tuple
	named []starlark.Tuple
	at    finding.Span
}

// words returns a list of strings.
func (p *program) words(value starlark.Value) ([]string, error) {
	list, isList := value.(*starlark.List)
	if !isList {
		return nil, errors.New("a list of strings is expected here")
	}
	var words []string
	for element := range list.Elements() {
		word, isText := starlark.AsString(element)
		if p.work += 1 + len(word); p.work > maxBuilt {
			return nil, errOpaque
		}
		if !isText {
			return nil, errors.New("a list of strings is expected here")
		}
		words = append(words, word)
	}
	return words, nil
}

// choices returns the words that each place of a pattern takes.
func (p *program) choices(pattern *starlark.List) ([][]string, error) {
	var places [][]string
	for element := range pattern.Elements() {
		if _, isList := element.(*starlark.List); !isList {
			element = starlark.NewList([]starlark.Value{element})
		}
		words, err := p.words(element)
		if err != nil || len(words) == 0 {
			return nil, cmp.Or(err, errors.New("a list of alternatives is empty"))
		}
		places = append(places, words)
	}
	if len(places) == 0 {
		return nil, errors.New("the pattern is empty")
	}
	return places, nil
}

func (p *program) addPrefixRule(c call) error {
	var pattern, match, notMatch *starlark.List
	decision, justification, canonical := "allow", "none", false
	if err := starlark.UnpackArgs(c.name, c.args, c.named, "pattern", &pattern, "decision?", &decision, "match?", &match, "not_match?", &notMatch,
		"justification?", &justification, anyCase+"?", &canonical); err != nil {
		return err
	}
	places, err := p.choices(pattern)
	switch {
	case err != nil:
		return err
	case decisions[decision] == 0:
		return errors.New(`the decision must be "allow", "prompt" or "forbidden"`)
	case strings.TrimSpace(justification) == "":
		return errNoJustification
	}
	rule := agent.OrderedRule{Tool: prefixRule, Action: decisions[decision]}
	if canonical {
		rule.Options = anyCase
	}
	tried := exampleCheck{program: p, places: places, anyCase: canonical, at: c.at}
	if err := cmp.Or(tried.check(match, true), tried.check(notMatch, false)); err != nil {
		return err
	}
	// Each combination of the alternatives is a rule of its own, which a reviewer can read.
	prefixes := []string{""}
	for _, words := range places {
		if p.work += len(prefixes) * len(words) * (1 + len(prefixes[0]) + len(slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) }))); p.work > maxBuilt {
			return errOpaque
		}
		prefixes = collect.Flat(prefixes, func(start string) []string {
			return collect.Map(collect.Unique(words), func(word string) string { return start + " " + quote(word) })
		})
	}
	for _, prefix := range prefixes {
		rule.Pattern = prefix[1:]
		ranked.Add(p.file, rule, c.at)
	}
	return nil
}

// quote spells a word as a command line would.
func quote(word string) string {
	if word != "" && !strings.ContainsFunc(word, func(char rune) bool { return !isPlain(char) }) {
		return word
	}
	return shell.Quote(word)
}

// plainHost matches the hosts that Codex is sure to accept.
var plainHost = lazy.Regexp(`^(?:(?:[\pL\pN_][\pL\pN_.-]*|\[[[:xdigit:]:]+\])(?::\d+)?|[[:xdigit:]]*:[[:xdigit:]]*:[[:xdigit:]:]*)$`)

func (p *program) addNetworkRule(c call) error {
	var host, protocol, decision string
	justification := "none"
	if err := starlark.UnpackArgs(c.name, c.args, c.named, "host", &host, "protocol", &protocol, "decision", &decision, "justification?", &justification); err != nil {
		return err
	}
	verdict := decisions[strings.Replace(decision, "deny", "forbidden", 1)]
	switch {
	case verdict == 0 || strings.TrimSpace(host) == "" || strings.ContainsAny(host, "*/?#"):
		return errors.New("a network rule needs one host, and a decision of allow, prompt or deny")
	case !wordlist.Has("http https https_connect http-connect socks5_tcp socks5_udp", protocol):
		return errors.New(`the protocol must be "http", "https", "socks5_tcp" or "socks5_udp"`)
	case strings.TrimSpace(justification) == "":
		return errNoJustification
	case !plainHost().MatchString(strings.TrimSpace(host)):
		return errOpaque
	}
	ranked.Add(p.file, agent.OrderedRule{Tool: networkRule, Pattern: protocol + "://" + host, Action: verdict}, c.at)
	return nil
}

func (p *program) addHost(c call) error {
	var name string
	var list starlark.Value
	if err := starlark.UnpackArgs(c.name, c.args, c.named, "name", &name, "paths", &list); err != nil {
		return err
	}
	paths, err := p.words(list)
	isName := name != "" && name != "." && name != ".." && !strings.Contains(name, "/")
	if err == nil && (!isName || slices.ContainsFunc(paths, func(at string) bool { return !path.IsAbs(at) || path.Base(at) != name })) {
		err = errors.New("host_executable needs a program's name, and absolute paths that end in it")
	}
	p.hosts[name] = host{paths, c.at}
	return err
}

// reviewHosts adds an item for each host_executable. It holds an allow back, and lets other paths past a guard.
func (p *program) reviewHosts(file *agent.File, loaded []*agent.File) {
	guards := collect.Where(collect.Flat(loaded, func(other *agent.File) []agent.Rule { return other.Rules }), func(rule agent.Rule) bool { return !rule.Allows() })
	guarded := collect.Set(guards, func(rule agent.Rule) string {
		program, _, _ := strings.Cut(rule.Ordered.Pattern, " ")
		return program
	})
	r := &keys.Reading{File: file}
	for _, name := range slices.Sorted(maps.Keys(p.hosts)) {
		paths := &document.Node{Kind: document.Array, Items: collect.Map(slices.Sorted(slices.Values(p.hosts[name].paths)), document.Plain), Span: p.hosts[name].at}
		item := keys.Setting(keys.Path{"host_executable", name}, document.Field("", paths), keys.Group{Class: keys.Guards, Effect: "limits which paths the rules take for that program"})
		if item.Grants = guarded[name]; item.Grants {
			item.Effect = "lets any other path to that program past the rules that stop it"
		}
		r.Add(item)
	}
}
