package mcp

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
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

// codeOperand skips the flags that may stand between a shell's -c and its code, as in -cl and -c -e.
// Without an operand it returns otherwise.
func codeOperand(args, otherwise []word) []word {
	for i := 0; i < len(args); i++ {
		switch flag := args[i].text; {
		case !strings.HasPrefix(flag, "-") && !strings.HasPrefix(flag, "+"):
			return args[i:]
		case strings.ContainsAny(flag, "oO"):
			i++ // the name of an option
		}
	}
	return otherwise
}

// inspectShell reports a shell, and looks into the code that it is given.
func (s *server) inspectShell(name word, kind tier.LaunchKind, code []word) {
	s.reach(agent.RunsCommand, name.text, agent.MCPShell)
	// PowerShell takes a script where it takes code.
	if kind == tier.ScriptFile || kind == tier.WindowsLine && isScriptCall(code) {
		s.inspectArguments("", code)
		s.raise(agent.Problem{
			Kind: agent.MCPShell, Span: name.span, Quiet: true,
			Message: name.text + " starts " + s.subject + " from the shell script " + code[0].text,
			Fix:     "review the script with the server, or name the server's program as the command",
		})
		return
	}
	s.report(agent.MCPShell, name.span,
		name.text+" as the command of "+s.subject+" runs any shell code that its arguments or variables hold",
		"name the server's program as the command, or move the code to a script in the repository")
	switch kind {
	case tier.ShellLine:
		s.inspectLine(code[0])
	case tier.WindowsLine:
		line := joined(code)
		for piece := range strings.FieldsFuncSeq(line.text, func(r rune) bool { return strings.ContainsRune("&|;\n", r) }) {
			s.inspectStep(split(word{piece, line.span}))
		}
	}
}

// inspectLine inspects each command of a shell's inline code.
func (s *server) inspectLine(code word) {
	commands, _ := shell.Commands(code.text) // code that does not parse is still reported as a shell
	for _, command := range commands {
		for _, assignment := range command.Assignments {
			s.inspectVariable(assignment.Name, word{assignment.Value.Value, code.span})
		}
		s.inspectStep(collect.Map(command.Values(), func(value string) word { return word{value, code.span} }))
	}
}

// inspectStep skips the built-ins that only prepare the next command.
func (s *server) inspectStep(words []word) {
	if len(words) > 0 && !wordlist.Has("cd export set source . echo true test [ exit", strings.ToLower(words[0].text)) {
		s.inspect(words)
	}
}

func isScriptCall(code []word) bool {
	return strings.HasSuffix(code[0].text, ".ps1") && !strings.ContainsAny(joined(code).text, "&|;(\n") && !holdsArguments(code[0].text)
}
