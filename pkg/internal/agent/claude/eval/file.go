package eval

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

const outside = "it is outside the working directories"

// shorten is agent.Display for a clean path that may also be the project or the home folder itself.
func shorten(file string) string {
	if file == agent.Root {
		return "."
	}
	return path.Clean(agent.Display(file + "/"))
}

func (e *Evaluator) isWorking(file string) bool {
	return slices.ContainsFunc(e.working, func(folder string) bool { return agent.Inside(folder, file) })
}

// fileTool decides a call of Read, Write or one of their kin. p.matches holds the rules for the whole tool.
func (e *Evaluator) fileTool(p *part, tool, file string) {
	if !e.isWorking(file) {
		p.matches = collect.Where(p.matches, func(r *ListedRule) bool { return !r.ProjectOnly })
	}
	if rule.PathTool(tool) == "Read" {
		p.ruling = e.read(p, file, tool == "Grep" || tool == "Glob")
		return
	}
	if tool != "NotebookEdit" {
		// What may not be read may not be overwritten.
		p.matches = append(p.matches, e.index().wholeTool.matching("Read").denies()...)
		p.matches = append(p.matches, e.pathRules("Read", file, false).denies()...)
	}
	p.matches = append(p.matches, e.pathRules("Edit", file, false)...)
	guard := p.matches.guard()
	switch {
	case guard != nil && guard.List == agent.Deny:
		p.ruling = ruledBy(guard)
	case e.config.BlockWritesOutside && !e.isWorking(file):
		p.ruling = ruling{verdict: agent.Deny, reason: outside + ", where the settings block writes"}
	case guard == nil && isProtected(file):
		p.ruling = asked("the client protects this path, whatever the rules allow")
	case guard == nil && e.config.Mode == "plan":
		p.ruling = asked("plan mode asks before every edit")
	case e.config.Mode == "acceptEdits" && e.isWorking(file):
		p.ruling = p.matches.decide(allowed("acceptEdits mode allows edits in the working directories"))
	default:
		p.ruling = p.matches.decide(asked(noRule))
	}
}

func (e *Evaluator) read(p *part, file string, folder bool) ruling {
	p.matches = append(p.matches, e.pathRules("Read", file, folder)...)
	if e.isWorking(file) {
		return p.matches.decide(allowed("reads in the working directories need no rule"))
	}
	if e.config.BlockReadsOutside && p.matches.first(agent.Deny) == nil {
		return ruling{verdict: agent.Deny, reason: outside + ", where the settings block reads"}
	}
	if edits := e.pathRules("Edit", file, folder); edits.guard() == nil && !isProtected(file) {
		// What may be edited may be read.
		p.matches = append(p.matches, edits...)
	}
	return p.matches.decide(asked(outside))
}

const (
	protectedFolders = " .git .vscode .idea .husky .cargo .devcontainer .yarn .mvn .claude "
	protectedFiles   = " .gitconfig .gitmodules .bashrc .bash_profile .bash_login .bash_aliases .bash_logout .zshrc .zprofile" +
		" .zshenv .zlogin .zlogout .profile .envrc .npmrc .yarnrc .yarnrc.yml .pnp.cjs .pnp.loader.mjs .pnpmfile.cjs bunfig.toml" +
		" .bunfig.toml .bazelrc .bazelversion .bazeliskrc .pre-commit-config.yaml lefthook.yml lefthook.yaml .lefthook.yml" +
		" .lefthook.yaml gradle-wrapper.properties maven-wrapper.properties .devcontainer.json .ripgreprc pyrightconfig.json" +
		" .mcp.json .claude.json "
)

// isProtected reports whether the client asks before a write to file even where a rule allows it.
func isProtected(file string) bool {
	names := strings.Split(strings.ToLower(shorten(file)), "/")
	for i, name := range names {
		next := ""
		if i+1 < len(names) {
			next = names[i+1]
		}
		switch {
		case name == ".claude" && wordlist.Has(" agent-memory worktrees ", next):
		case wordlist.Has(protectedFolders, name), name == ".config" && next == "git", isWindowsAlias(name):
			return true
		}
	}
	return wordlist.Has(protectedFiles, names[len(names)-1])
}

// isWindowsAlias recognises GIT~1 and .git., under which Windows also finds .git.
func isWindowsAlias(name string) bool {
	_, after, found := strings.Cut(name, "~")
	return found && after != "" && isNumber(after[:1]) || name != "." && (strings.HasSuffix(name, ".") || strings.HasSuffix(name, " "))
}
