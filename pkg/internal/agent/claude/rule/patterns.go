package rule

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/mcpname"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// Calls returns the calls that the rule names, in terms that hold for any agent.
func (r Rule) Calls() []agent.Pattern {
	switch {
	case r.Kind == WholeTool:
		return r.toolCalls()
	case r.Kind == Command || r.Kind == Named:
		return []agent.Pattern{{Kind: KindOf(r.Tool), Tool: r.Tool, Inputs: r.Patterns}}
	case r.Kind == Domain:
		return []agent.Pattern{{Kind: agent.Fetch, Tool: r.Tool, Inputs: []wildcard.Pattern{wildcard.StarsAndMarks("https://" + r.Host.String() + "/*")}}}
	case r.Kind == File && !r.Path.Negated:
		return r.fileCalls()
	default:
		return nil
	}
}

// NamesTool reports whether a WholeTool rule matches the tool of that name.
func (r *Rule) NamesTool(tool string) bool {
	return slices.ContainsFunc(r.Patterns, func(p wildcard.Pattern) bool { return p.Match(tool) })
}

func (r Rule) toolCalls() []agent.Pattern {
	var patterns []agent.Pattern
	for tool := range strings.FieldsSeq(promptingTools + silentTools) {
		if !r.NamesTool(tool) {
			continue
		}
		pattern := agent.Pattern{Tool: tool, Inputs: []wildcard.Pattern{wildcard.Any}}
		// To name a lesser tool such as Grep is not to name all reading.
		if wordlist.Has("Bash PowerShell Read Edit Write WebFetch", tool) {
			pattern.Kind = KindOf(tool)
		}
		patterns = append(patterns, pattern)
	}
	if mcpname.Is(r.Tool) || strings.Contains(r.Tool, "*") {
		patterns = append(patterns, agent.Pattern{Kind: agent.MCP, Tool: r.Tool, Inputs: r.Patterns})
	}
	return patterns
}

func (r Rule) fileCalls() []agent.Pattern {
	start, anchor := "", agent.Root
	switch r.Path.Anchor {
	case Home:
		start, anchor = "~/", agent.Home
	case Root:
		start, anchor = "/", "/"
	case Current, Project:
	}
	files := agent.Pattern{Kind: KindOf(r.Tool), Tool: r.Tool, Only: func(input string) bool {
		name := agent.Absolute(agent.Root, input)
		return agent.Inside(anchor, name) && r.Path.Match(strings.TrimPrefix(name[len(anchor):], "/"))
	}}
	for _, ending := range r.endings() {
		for _, glob := range r.globs() {
			if start == "" && strings.HasPrefix(glob, "~") {
				glob = "./" + glob // a folder of the project, not home
			}
			files.Inputs = append(files.Inputs, wildcard.StarsAndMarks(start+glob+ending))
		}
	}
	if r.Tool == "Read" {
		return []agent.Pattern{files}
	}
	written := files
	written.Tool = "Write"
	return []agent.Pattern{files, written}
}

// endings says whether the path is a file's, a folder's or, where neither the rule nor the name tells, both.
func (r Rule) endings() []string {
	const file, folder = "", "/*"
	switch base := path.Base(r.Specifier); {
	case r.Path.FolderOnly || base == AnyDepth:
		return []string{folder}
	case strings.LastIndexByte(base, '.') > 0 && path.Ext(base) != ".d", strings.HasPrefix(base, ".env"):
		return []string{file}
	default:
		return []string{file, folder}
	}
}

// globs spells the path from its anchor, with and without each ** in it.
func (r Rule) globs() []string {
	const most = 16
	globs := []string{""}
	lower := strings.ToLower(r.Specifier)
	for _, segment := range r.Path.Segments {
		// Segments are in lower case, but letter case counts to other clients.
		if at := strings.Index(lower, segment); at >= 0 && len(lower) == len(r.Specifier) {
			segment = r.Specifier[at : at+len(segment)]
		}
		var longer []string
		for _, glob := range globs {
			if segment == AnyDepth && len(globs) < most {
				longer = append(longer, glob)
			}
			longer = append(longer, strings.TrimPrefix(glob+"/"+withoutClasses(segment), "/"))
		}
		globs = longer
	}
	return globs
}

// withoutClasses replaces each character class of a glob by its first member.
func withoutClasses(segment string) string {
	for {
		before, rest, _ := strings.Cut(segment, "[")
		class, after, closed := strings.Cut(rest, "]")
		if class = strings.TrimLeft(class, `\[`); !closed || class == "" {
			return segment
		}
		segment = before + string([]rune(class)[0]) + after
	}
}
