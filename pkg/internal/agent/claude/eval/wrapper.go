package eval

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// The client looks behind a wrapper in three ways. An allow rule sees only through
// the few spellings that cannot change what runs (stripForAllow); its own checks also
// see through env and any assignment (stripForChecks); guards see through the most (unwrapForGuard).

// safeVariables may be set before a command without keeping an allow rule from matching.
const safeVariables = " ANTHROPIC_API_KEY BLOCKSIZE BLOCK_SIZE CGO_ENABLED CHARSET CI CLICOLOR CLICOLOR_FORCE COLORTERM COLUMNS" +
	" DEBIAN_FRONTEND FORCE_COLOR GCC_COLORS GIT_TERMINAL_PROMPT GO111MODULE GOARCH GOEXPERIMENT GOOS GREP_COLOR GREP_COLORS" +
	" LANGUAGE LC_TIME LINES LSCOLORS LS_COLORS NODE_ENV NO_COLOR PYTEST_DEBUG PYTEST_DISABLE_PLUGIN_AUTOLOAD" +
	" PYTHONDONTWRITEBYTECODE PYTHONUNBUFFERED RUST_BACKTRACE RUST_LOG TERM TIME_STYLE TZ "

func isSafeAssignment(text string) bool {
	name, value, _ := strings.Cut(text, "=")
	if !rule.IsWord(value, "_./:-") || value[0] == '/' {
		return false
	}
	if wordlist.Has(" LANG LC_ALL LC_CTYPE ", name) {
		// In other encodings a quote can be half of a character.
		return value == "C" || value == "POSIX" || strings.HasSuffix(strings.ReplaceAll(strings.ToLower(value), "-", ""), ".utf8")
	}
	return wordlist.Has(safeVariables, name)
}

func isAssignment(text string) bool {
	name, _, found := strings.Cut(text, "=")
	return found && syntax.ValidName(strings.TrimSuffix(name, "+"))
}

// stripForAllow returns the words that an allow rule is tried on, besides the whole command.
func stripForAllow(c *command) []word {
	words := c.words
	for range c.assignments {
		if len(words) == 1 || !isSafeAssignment(words[0].text) {
			return words
		}
		words = words[1:]
	}
	for {
		length, usual := harmlessWrapper(words)
		if length <= 0 || !usual {
			return words
		}
		words = words[length:]
	}
}

// stripForChecks returns the command that the client's own checks look at, or false
// where a wrapper has options that it does not know.
func stripForChecks(c *command) ([]word, bool) {
	words := c.words[c.assignments:]
	for {
		length, _ := harmlessWrapper(words)
		if length == 0 && len(words) > 0 && words[0].value == "env" {
			length = envLength(words)
		}
		if length > 1 && words[0].value == "time" {
			return words, false
		}
		if length <= 0 {
			return words, length == 0
		}
		words = words[length:]
	}
}

const unknownOptions = -1

// harmlessWrapper returns how many words a leading timeout, nice or the like takes up: 0 where there
// is none or nothing follows it, or unknownOptions. usual is false for spellings that only guards see through.
func harmlessWrapper(words []word) (length int, usual bool) {
	if len(words) < 2 {
		return 0, false
	}
	length, usual = 1, true
	switch name, second := words[0].value, words[1].value; name {
	case "timeout":
		length, usual = timeoutLength(words)
	case "nice":
		length = niceLength(words)
	case "stdbuf":
		length = stdbufLength(words)
	case "time", "nohup", "command", "builtin", "noglob":
		if second == "--" || second == "-p" {
			length, usual = 2, name != "time" && name != "nohup"
		} else if strings.HasPrefix(second, "-") {
			return 0, false
		}
	default:
		return 0, false
	}
	if length >= len(words) {
		return 0, false
	}
	return length, usual
}

func timeoutLength(words []word) (length int, usual bool) {
	usual = true
	for i := 1; i < len(words); i++ {
		switch arg := words[i].value; {
		case wordlist.Has(" -k -s --kill-after --signal ", arg):
			i++
		case wordlist.Has(" -v --verbose --foreground --preserve-status ", arg):
		case hasAnyPrefix(arg, "-k", "-s", "--kill-after=", "--signal="):
		case arg == "--":
			usual = false
		case isNumber(strings.Replace(strings.TrimRight(arg, "smhd"), ".", "", 1)):
			return i + 1, usual && arg == words[i].text
		default:
			return unknownOptions, false
		}
	}
	return len(words), false
}

func niceLength(words []word) int {
	switch second := words[1].value; {
	case !strings.HasPrefix(second, "-"):
		return 1
	case isNumber(second[1:]):
		return 2
	case second == "-n" && len(words) > 2 && isNumber(strings.TrimPrefix(words[2].value, "-")):
		return 3
	}
	return unknownOptions
}

func stdbufLength(words []word) int {
	length := 1
	for length < len(words) && len(words[length].value) > 2 && hasAnyPrefix(words[length].value, "-i", "-o", "-e") {
		length++
	}
	if length == 1 || length < len(words) && strings.HasPrefix(words[length].value, "-") {
		return unknownOptions
	}
	return length
}

func envLength(words []word) int {
	for i := 1; i < len(words); i++ {
		switch arg := words[i].value; {
		case arg == "-u":
			i++
		case wordlist.Has(" -i -0 -v ", arg), isAssignment(arg):
		case strings.HasPrefix(arg, "-"):
			return unknownOptions
		default:
			return i
		}
	}
	return 0
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// runner describes a program that runs the rest of its arguments.
type runner struct {
	// valued lists the options that take a value, and inline those whose value is the command.
	valued, inline string
	// operands counts the arguments before the command.
	operands int
}

var runners = map[string]runner{
	"chrt":      {operands: 1},
	"doas":      {valued: "-C -a -u"},
	"env":       {valued: "-C -u --chdir --unset", inline: "-S --split-string"},
	"exec":      {valued: "-a"},
	"flock":     {valued: "-E -w --timeout", inline: "-c --command", operands: 1},
	"ionice":    {valued: "-P -c -n -p -u --class --classdata"},
	"ltrace":    {valued: "-E -P -a -e -o -p -s -u"},
	"nocorrect": {},
	"nsenter":   {valued: "-G -S -t --target"},
	"pkexec":    {valued: "--user"},
	"script":    {inline: "-c --command", operands: 1},
	"setsid":    {},
	"strace":    {valued: "-E -P -a -e -o -p -s -u"},
	"sudo":      {valued: "-C -D -R -T -U -g -h -p -r -t -u --chdir --group --host --prompt --user"},
	"taskset":   {operands: 1},
	"unshare":   {valued: "-G -S -t --target"},
	"watch":     {valued: "-n -q --interval"},
	"xargs":     {valued: "-E -I -L -P -a -d -n -s --arg-file --delimiter --max-args --max-procs"},
}

// inner returns the command that words run.
func (r runner) inner(words []word) []word {
	operands := r.operands
	for i := 1; i < len(words); i++ {
		switch arg := words[i].value; {
		case wordlist.Has(r.inline, arg) && i+1 < len(words):
			return append(fields(words[i+1].value), words[i+2:]...)
		case wordlist.Has(r.valued, arg):
			i++
		case strings.HasPrefix(arg, "-"):
		case operands > 0:
			operands--
		case words[0].value == "watch" && i == len(words)-1:
			return fields(arg)
		default:
			return words[i:]
		}
	}
	return nil
}

func fields(text string) []word { return collect.Map(strings.Fields(text), literal) }

// unwrapForGuard removes one layer from words, or returns nil. asTyped reports that
// the client still has the words with their quotes, and not only their values.
func unwrapForGuard(words []word) (inner []word, asTyped bool) {
	first := words[0]
	if isAssignment(first.text) {
		return words[1:], true
	}
	if name := strings.TrimSuffix(path.Base(first.value), ".exe"); name != first.value && name != "" && first.value != "" {
		return append([]word{literal(name)}, words[1:]...), false
	}
	if length, _ := harmlessWrapper(words); length > 0 {
		return words[length:], true
	}
	if r, ok := runners[first.value]; ok {
		return r.inner(words), false
	}
	return nil, false
}
