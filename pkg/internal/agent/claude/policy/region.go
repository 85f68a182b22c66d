package policy

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/pathset"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// realm says what the inputs of a space are.
type realm uint8

const (
	commands realm = iota
	// names are those of skills or subagents.
	names
	toolNames
	// parameters are spelled field:value.
	parameters

	// The remaining realms hold paths. A host is one too, with slashes for its dots.
	hosts
	// sandboxHosts are what sandboxed commands reach, which domain rules also set.
	sandboxHosts

	// Where a checkout lies is unknown, so no rule for one folder counts for another.
	projectFiles
	addedFiles
	homeFiles
	systemFiles
)

func (r realm) isText() bool  { return r < hosts }
func (r realm) isFiles() bool { return r >= projectFiles }

// space is all inputs of one kind to one tool.
type space struct {
	tool  string
	realm realm
}

// region is the part of a space that a rule matches.
type region struct {
	space
	entry *entry
	// The realm says which of text and paths is set.
	text  wildcard.Pattern
	paths *pathset.Set
	// incidental marks what a rule reaches only at times, or by the way. It is
	// searched for examples, but neither needs cover nor gives any.
	incidental bool
}

// surroundings says which of the optional realms exist.
type surroundings struct{ added, sandbox bool }

func (s surroundings) regionsOf(e *entry) []*region {
	switch e.Kind {
	case rule.Command:
		return textRegions(e, space{e.Tool, commands})
	case rule.Named:
		return textRegions(e, space{e.Tool, names})
	case rule.Parameter:
		return textRegions(e, space{e.Tool, parameters})
	case rule.Domain:
		return s.hostRegions(e)
	case rule.File:
		return s.fileRegions(e, &pathset.Set{Glob: globOf(e.Path), Except: e.exceptions.globs})
	case rule.WholeTool:
		return s.toolRegions(e)
	default:
		return nil
	}
}

func patternsOf(r *rule.Rule) []wildcard.Pattern {
	if r.Kind != rule.Parameter {
		return r.Patterns
	}
	field, value, _ := strings.Cut(r.Specifier, ":")
	return []wildcard.Pattern{wildcard.Stars(strings.TrimSpace(field) + ":" + strings.TrimSpace(value))}
}

func textRegions(e *entry, in space) []*region {
	var regions []*region
	for _, pattern := range patternsOf(&e.Rule) {
		regions = append(regions, &region{space: in, entry: e, text: pattern})
	}
	return regions
}

func globOf(path rule.Path) pathset.Glob {
	glob := pathset.Parse(strings.Join(path.Segments, "/"))
	glob.DirOnly = path.FolderOnly
	return glob
}

func (s surroundings) hostRegions(e *entry) []*region {
	var segments []string
	if e.Host.Subdomains {
		segments = []string{rule.AnyDepth, "*"}
	}
	escape := strings.NewReplacer(`\`, `\\`, "?", `\?`, "[", `\[`)
	for _, label := range e.Host.Labels {
		text := label.String()
		if strings.ContainsAny(text, `\?[`) {
			text = escape.Replace(text)
		}
		segments = append(segments, text)
	}
	set := &pathset.Set{Glob: pathset.Parse(strings.Join(segments, "/")), Flat: true}
	regions := []*region{{space: space{e.Tool, hosts}, entry: e, paths: set}}
	// Anyone may turn the sandbox on, so a rule that names no domain always counts there.
	if open := e.Host.Subdomains && len(e.Host.Labels) < 2; e.List != agent.Ask && (s.sandbox || open) {
		regions = append(regions, &region{space: space{e.Tool, sandboxHosts}, entry: e, paths: set})
	}
	return regions
}

func (s surroundings) allFiles() []realm {
	if s.added {
		return []realm{projectFiles, homeFiles, systemFiles, addedFiles}
	}
	return []realm{projectFiles, homeFiles, systemFiles}
}

func (s surroundings) fileRegions(e *entry, set *pathset.Set) []*region {
	realms := []realm{projectFiles}
	switch anchor := e.Path.Anchor; {
	case anchor == rule.Current && e.isGuard() && s.added:
		realms = append(realms, addedFiles)
	case anchor == rule.Home:
		realms = []realm{homeFiles}
	case anchor == rule.Root && e.Path.Segments[0] == rule.AnyDepth:
		realms = s.allFiles()
	case anchor == rule.Root:
		realms = []realm{systemFiles}
	}
	tools := []string{"Read"}
	switch {
	case e.Tool == "Edit" && e.isAllow():
		tools = []string{"Write", "Edit", "NotebookEdit", "Read"}
	case e.Tool == "Edit":
		tools = []string{"Write", "Edit", "NotebookEdit"}
	case e.List == agent.Deny:
		tools = []string{"Read", "Write", "Edit"}
	}
	var regions []*region
	for _, tool := range tools {
		for _, in := range realms {
			// Outside the project, an Edit rule grants reading only where it could also write.
			incidental := e.Tool == "Edit" && tool == "Read" && in != projectFiles
			regions = append(regions, &region{space: space{tool, in}, entry: e, paths: set, incidental: incidental})
		}
	}
	return regions
}

// toolRegions gives a whole-tool rule all of each space of the tools that it names.
func (s surroundings) toolRegions(e *entry) []*region {
	var regions []*region
	for _, tool := range [...]string{"Bash", "PowerShell", "Read", "Write", "Edit", "NotebookEdit", "WebFetch", "Skill", "Agent", "Cd"} {
		isNamed := func(name string) bool {
			return slices.ContainsFunc(e.Patterns, func(p wildcard.Pattern) bool { return p.Match(name) })
		}
		if !isNamed(tool) && (e.List != agent.Deny || tool != "Write" && tool != "Edit" || !isNamed("Read")) {
			continue
		}
		for _, in := range s.realmsOf(tool) {
			if e.ProjectOnly && in != projectFiles && in != addedFiles {
				continue
			}
			whole := &region{space: space{tool, in}, entry: e, text: wildcard.Any}
			if !in.isText() {
				whole.paths = &pathset.Set{Glob: pathset.Parse(rule.AnyDepth)}
			}
			regions = append(regions, whole)
		}
	}
	if len(regions) == 0 || strings.Contains(e.Tool, "*") {
		regions = append(regions, textRegions(e, space{"", toolNames})...)
	}
	return regions
}

func (s surroundings) realmsOf(tool string) []realm {
	switch {
	case tool == "Bash" || tool == "PowerShell":
		return []realm{commands}
	case tool == "WebFetch":
		return []realm{hosts}
	case rule.PathTool(tool) != "":
		return s.allFiles()
	}
	return []realm{names}
}

// demanded returns the regions that another list must cover to stand in for e.
func (e *entry) demanded() []*region {
	var regions []*region
	for _, r := range e.regions {
		switch {
		case r.incidental:
		case e.Kind == rule.File && e.isGuard() && strings.HasSuffix(e.Specifier, "/**") && e.Path.Segments[len(e.Path.Segments)-1] != "*":
			// The client lets gen/** match a file named gen too, which nobody means.
			content, set := *r, *r.paths
			set.Glob.DirOnly, content.paths = true, &set
			regions = append(regions, &content)
		default:
			regions = append(regions, r)
		}
	}
	return regions
}
