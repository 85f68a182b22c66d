package workflow

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent/keys"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// option is an input, a flag or a variable, with its values.
type option struct {
	name   string
	at     finding.Span
	values []text
	// joined marks a flag that is spelled --name=value.
	joined bool
}

func optionOf(name string, at finding.Span, values ...text) option {
	return option{name: name, at: at, values: values}
}

func (o option) value() string {
	return strings.Join(collect.Map(o.values, func(value text) string { return value.s }), ",")
}

// optionsOf reads words as a command line's flags. Words that belong to no flag get an option without a name.
func optionsOf(words []text, known keys.Table) []option {
	var options []option
	isFlag := func(word text) bool { return len(word.s) > 1 && word.s[0] == '-' }
	for i := 0; i < len(words); i++ {
		word := words[i]
		if word.s == "--" {
			return append(options, option{values: words[i+1:]})
		}
		if !isFlag(word) {
			options = append(options, option{values: words[i : i+1]})
			continue
		}
		flag := flagOf(word)
		g := known.Named(flag.name)
		switch {
		case flag.joined || i == len(words)-1:
		case g.Takes == takesOne && !strings.HasPrefix(words[i+1].s, "--"), g.Class == keys.Unknown && !isFlag(words[i+1]):
			i++
			flag.values = words[i : i+1]
		case g.Takes == takesMany:
			for ; i+1 < len(words) && !isFlag(words[i+1]); i++ {
				flag.values = append(flag.values, words[i+1])
			}
		}
		options = append(options, flag)
	}
	return options
}

// flagOf reads --name, or --name=value.
func flagOf(word text) option {
	name, _, joined := strings.Cut(word.s, "=")
	flag := option{name: name, at: word.slice(0, len(name)).span(), joined: joined}
	if joined {
		flag.values = []text{word.from(len(name) + 1)}
	}
	return flag
}

// commandFlags is readFlags for a run line. An action has none.
func (l *launch) commandFlags() []option {
	if l.command == nil {
		return nil
	}
	return l.readFlags(optionsOf(l.command.words, l.client().Flags))
}

// readFlags records each flag by its value, and returns those that have code of their own.
func (l *launch) readFlags(options []option) (rest []option) {
	for _, flag := range options {
		// A prompt is prose, and JSON is searched where it is read.
		isWord := func(value text) bool { return !strings.ContainsAny(value.s, " \n{(") }
		for _, value := range collect.Where(flag.values, isWord) {
			l.file.ReportSecrets(document.ObjectOf(document.Field(flag.name, value.node(l.shown(value.s)))))
		}
		if flag.name == "" { // the prompt, or a subcommand
			for _, word := range flag.values {
				l.reviewHoles(l.argumentsKey(), word, !l.isPrompt(word))
			}
			continue
		}
		flag.name = l.pinned(flag.name)
		switch l.record(l.client().Flags, flag) {
		case keys.Read:
			rest = append(rest, flag)
		case keys.Harmless:
			for _, value := range flag.values {
				l.reviewHoles(l.argumentsKey(), value, false)
			}
		}
	}
	return rest
}

// isPrompt reports whether a word is text, whatever fills its holes.
func (l *launch) isPrompt(word text) bool {
	isLoose := func(h *hole) bool { return !h.quoted }
	return l.command != nil && (strings.ContainsAny(word.s, " \n") || !slices.ContainsFunc(l.holesIn(word.s), isLoose))
}

func (l *launch) argumentsKey() string {
	if l.command != nil {
		return "run"
	}
	return "arguments"
}
