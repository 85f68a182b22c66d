package mcp

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/shell"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

func isShell(program string) bool {
	return wordlist.Has("sh bash zsh dash ksh ash fish csh tcsh nu cmd powershell pwsh", program)
}

// afterCmdSwitch returns the command that follows cmd's /c or /k.
func afterCmdSwitch(args []word) []word {
	i := slices.IndexFunc(args, func(w word) bool { return wordlist.Has("/c /k", strings.ToLower(w.text)) })
	if i < 0 || i+1 == len(args) {
		return nil
	}
	if holdsArguments(args[i+1].text) {
		return append(split(args[i+1]), args[i+2:]...)
	}
	return args[i+1:]
}

func (s *server) inspectShell(program string, words []word) {
	s.reach(agent.RunsCommand, words[0].text, agent.MCPShell)
	code, inline := inlineCode(program, words[1:])
	problem := agent.Problem{
		Kind: agent.MCPShell, Span: words[0].span,
		Message: words[0].text + " as the command of " + s.subject + " runs any shell code that its arguments or variables hold",
		Fix:     "name the server's program as the command, or move the code to a script in the repository",
	}
	operands := afterFlags(words[1:], "-o -O -ExecutionPolicy -executionpolicy --rcfile --init-file")
	if !inline && len(operands) > 0 && program != "cmd" {
		problem.Quiet = true
		problem.Message = words[0].text + " starts " + s.subject + " from the shell script " + operands[0].text
		problem.Fix = "review the script with the server, or name the server's program as the command"
		s.inspectArguments(program, operands)
	}
	s.raise(problem)
	s.inspectLine(program, code)
}

// inlineCode returns the code that a shell is given on its command line.
func inlineCode(program string, args []word) (code word, inline bool) {
	for i, arg := range args {
		flag := strings.ToLower(arg.text)
		rest := args[i+1:]
		switch {
		case program == "cmd" && wordlist.Has("/c /k", flag),
			wordlist.Has("powershell pwsh", program) && (abbreviates(flag, "-command") || abbreviates(flag, "-encodedcommand") || flag == "-ec"):
		case wordlist.Has("cmd powershell pwsh", program):
			if wordlist.Has("-file -f", flag) {
				return word{}, false
			}
			continue
		case flag == "--command", strings.HasPrefix(flag, "-") && !strings.HasPrefix(flag, "--") && strings.Contains(arg.text, "c"):
			rest = afterFlags(rest, "-o -O")
			rest = rest[:min(1, len(rest))]
		case !strings.HasPrefix(flag, "-") && (i == 0 || !wordlist.Has("-o -O --rcfile --init-file", args[i-1].text)):
			return word{}, false // what follows belongs to the script
		default:
			continue
		}
		if len(rest) == 0 {
			return word{}, true
		}
		return word{strings.Join(texts(rest), " "), rest[0].span}, true
	}
	// Windows PowerShell takes a bare argument for code.
	if operands := afterFlags(args, "-ExecutionPolicy -executionpolicy"); program == "powershell" && len(operands) > 0 && !strings.HasSuffix(operands[0].text, ".ps1") {
		return word{strings.Join(texts(operands), " "), operands[0].span}, true
	}
	return word{}, false
}

func abbreviates(flag, full string) bool { return len(flag) > 1 && strings.HasPrefix(full, flag) }

// inspectLine inspects each command of a shell's inline code.
func (s *server) inspectLine(program string, code word) {
	if wordlist.Has("cmd powershell pwsh", program) {
		for piece := range strings.FieldsFuncSeq(code.text, func(r rune) bool { return strings.ContainsRune("&|;\n", r) }) {
			s.inspectStep(split(word{piece, code.span}))
		}
		return
	}
	commands, _ := shell.Commands(code.text) // code that does not parse is still reported as a shell
	for _, command := range commands {
		for _, assignment := range command.Assignments {
			s.inspectVariable(assignment.Name, word{assignment.Value.Value, code.span})
		}
		words := make([]word, len(command.Words))
		for i, value := range command.Values() {
			words[i] = word{value, code.span}
		}
		s.inspectStep(words)
	}
}

// inspectStep skips the built-ins that only prepare the next command.
func (s *server) inspectStep(words []word) {
	if len(words) > 0 && !wordlist.Has("cd export set source . echo true test [ exit", strings.ToLower(words[0].text)) {
		s.inspect(words)
	}
}
