package gemini

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/ranked"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// shellCheck judges a command line: first as a whole, then each command in it.
type shellCheck struct {
	*client
	rules []*ranked.Rule
}

// outcome has the verdict on the whole line first.
type outcome struct {
	parts []agent.Part
	// byPattern says that a rule for some commands allowed it.
	byPattern bool
}

func (o outcome) verdict() agent.Verdict { return ranked.Strictest(o.parts...).Verdict }

// line applies the client's own lists of safe and dangerous commands only to the outermost line.
func (s shellCheck) line(line string, isOutermost bool, depth int) outcome {
	const deepest = 8
	whole := s.ruleOn(s.rules, use{tool: shellTool, Call: agent.Call{Kind: agent.Shell, Input: line}})
	commands, err := shell.Commands(line)
	commands = collect.Where(commands, func(command shell.Command) bool { return len(command.Words) > 0 })
	if whole.Verdict == agent.Deny {
		return outcome{parts: []agent.Part{whole.Part}}
	}
	if err != nil || len(commands) == 0 || depth > deepest {
		if s.mode != yolo || whole.hasPattern() {
			whole.Verdict, whole.Reason = agent.Ask, "the line cannot be split into commands"
		}
		return outcome{parts: []agent.Part{whole.Part}}
	}
	isHeldBack := s.adjust(&whole, line, commands, isOutermost)
	result := outcome{parts: []agent.Part{whole.Part}, byPattern: whole.hasPattern()}
	inner := s.innerLines(line, commands)
	allByPattern := len(inner) > 0
	for _, text := range inner {
		checked := s.line(text, isOutermost && listsSeeScript(commands), depth+1)
		result.parts = append(result.parts, checked.parts...)
		allByPattern = allByPattern && checked.byPattern && checked.verdict() == agent.Allow
	}
	// Where a rule allows each command, the line as a whole needs none.
	if allByPattern && !isHeldBack && !whole.hasPattern() {
		result.parts, result.byPattern = result.parts[1:], true
	}
	return result
}

// innerLines returns the commands of a line, and the scripts that they hand to a shell.
func (s shellCheck) innerLines(line string, commands []shell.Command) []string {
	var inner []string
	for _, command := range commands {
		text := command.Text
		if strings.HasSuffix(line[:command.Offset], "time ") { // the client knows no such keyword
			text = "time " + text
		}
		if text != line {
			inner = append(inner, text)
			continue
		}
		words := command.Values()
		start := slices.IndexFunc(words, func(word string) bool { return wordlist.Has("sh bash zsh", path.Base(word)) })
		switch {
		case words[0] == "eval":
			inner = append(inner, strings.Join(words[1:], " "))
		case start >= 0 && start+2 < len(words) && wordlist.Has("-c -lc", words[start+1]) && (start == 0 || wordlist.Has(wrappers, words[0])):
			inner = append(inner, words[start+2])
		}
	}
	return inner
}

// listsSeeScript reports whether the client's own lists judge the script that a line hands to a shell. They miss that of a plain bash -c.
func listsSeeScript(commands []shell.Command) bool {
	words := commands[0].Values()
	return len(commands) == 1 && len(words) > 2 && wordlist.Has("bash zsh", words[0]) && (words[1] == "-lc" || words[1] == "-c" && len(words) > 3)
}

const wrappers = "sudo env timeout nohup nice command exec xargs"

// adjust applies what the client holds against a whole line, and reports whether that holds the line back.
func (s shellCheck) adjust(whole *ruling, line string, commands []shell.Command, isOutermost bool) (isHeldBack bool) {
	hasRedirect := slices.ContainsFunc(commands, func(command shell.Command) bool { return len(command.Redirects) > 0 })
	hasSubstitution := slices.ContainsFunc(commands, func(command shell.Command) bool { return command.Substituted })
	// The client's lists see every word of the line, whichever command it belongs to.
	var words []string
	if strings.HasPrefix(strings.TrimSpace(line), commands[0].Words[0].Text) {
		words = collect.Flat(commands, shell.Command.Values)
	}
	reason := ""
	switch byPattern := whole.hasPattern(); {
	case hasRedirect && !whole.has(redirection) && (byPattern || s.mode != autoEdit && s.mode != yolo):
		reason = "a redirect needs " + redirection
	case hasSubstitution && !whole.has(substitution) && (byPattern || s.mode != yolo):
		reason = "a substitution needs " + substitution
	case byPattern || s.mode == yolo:
	case isDangerous(words) && isOutermost:
		reason = "Gemini CLI asks before that command unless a rule names it"
	case isOutermost && whole.Verdict == agent.Ask && s.isSafe(words) && !strings.ContainsAny(line, "$`"):
		whole.Verdict, whole.Rule, whole.Reason = agent.Allow, nil, "Gemini CLI knows that it only reads"
	}
	if reason != "" {
		whole.Verdict, whole.Reason = agent.Ask, reason
	}
	return reason != ""
}

func anyOf(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		flag, _, _ := strings.Cut(word, "=")
		return wordlist.Has(list, flag)
	})
}

const findActions = "-exec -execdir -ok -okdir -delete -fls -fprint -fprint0 -fprintf"

func isDangerous(words []string) bool {
	if len(words) < 2 {
		return false
	}
	switch rest := words[1:]; words[0] {
	case "sudo":
		return isDangerous(rest)
	case "rm":
		return wordlist.Has("-f -rf -fr", rest[0])
	case "ln":
		return anyOf(rest, "-s -sf -fs -sfn -snf --symbolic")
	case "find":
		return anyOf(rest, findActions)
	case "rg":
		return anyOf(rest, "--pre --hostname-bin --search-zip -z")
	case "git":
		return anyOf(rest, "-c --config-env") || wordlist.Has(gitReads, rest[0]) && !isGitRead(rest)
	}
	return false
}

const gitReads = "status log diff show branch"

func isGitRead(words []string) bool {
	listsBranches := func(word string) bool {
		return anyOf([]string{word}, "--list -l --show-current -a --all -r --remotes -v -vv --verbose --format")
	}
	return wordlist.Has(gitReads, words[0]) && !anyOf(words, "--output --ext-diff --textconv --exec --paginate") &&
		(words[0] != "branch" || len(collect.Where(words[1:], listsBranches)) == len(words)-1)
}

func (s shellCheck) isSafe(words []string) bool {
	if len(words) == 0 {
		return false
	}
	leaves := slices.ContainsFunc(words[1:], func(word string) bool { return !strings.HasPrefix(word, "-") && !s.isInWorkspace(word, nil) })
	switch program := words[0]; {
	case wordlist.Has("echo expr false id pwd seq tr true uname which whoami", program):
		return true
	case wordlist.Has("cat cd cut grep head ls nl numfmt paste rev stat tac tail uniq wc base64 find", program):
		return !leaves
	case wordlist.Has("bash zsh", program):
		return len(words) == 3 && words[1] == "-lc" && !strings.ContainsAny(words[2], "&|;<>\n") && s.isSafe(strings.Fields(words[2]))
	case program == "sed":
		return len(words) > 2 && len(words) <= 4 && words[1] == "-n" && strings.Trim(words[2], "0123456789,") == "p" && !leaves
	case program == "git":
		for len(words) > 2 && wordlist.Has("-C --no-pager", words[1]) {
			words = words[1+strings.Count(words[1], "-C"):]
		}
		return len(words) > 1 && isGitRead(words[1:])
	}
	return false
}
