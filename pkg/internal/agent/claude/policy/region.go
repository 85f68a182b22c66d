package policy

import (
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/pathset"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// inputKind says what the inputs of a space are.
type inputKind uint8

const (
	commands inputKind = iota
	// names are those of skills or subagents.
	names
	toolNames
	// parameters are spelled field:value.
	parameters

	// The remaining kinds are paths. A host is one too, with slashes for its dots.
	hosts
	// sandboxHosts are what sandboxed commands reach, which domain rules also set.
	sandboxHosts

	// Where a checkout lies is unknown, so no rule for one of these folders counts for another.
	projectFiles
	// addedFiles are those of the additional directories.
	addedFiles
	homeFiles
	systemFiles
)

func (k inputKind) isText() bool  { return k < hosts }
func (k inputKind) isFiles() bool { return k >= projectFiles }

// space is all inputs of one kind to one tool. Regions of different spaces never overlap.
type space struct {
	tool string
	kind inputKind
}

// region is the part of a space that a rule matches.
type region struct {
	space
	owner *listed
	// The kind says which of text and paths counts.
	text  wildcard.Pattern
	paths *pathset.Set
	// uncertain marks what the rule matches only at times. It is searched
	// for examples, but neither has to be covered nor covers anything.
	uncertain bool
}

func (p *Policy) regionsOf(r *listed) []*region {
	switch r.Kind {
	case rule.Command:
		return r.textRegions(space{r.Tool, commands})
	case rule.Named:
		return r.textRegions(space{r.Tool, names})
	case rule.Parameter:
		return r.textRegions(space{r.Tool, parameters})
	case rule.Domain:
		return p.hostRegions(r)
	case rule.File:
		return p.fileRegions(r)
	case rule.WholeTool:
		return p.toolRegions(r)
	}
	return nil
}

func textPatterns(r *rule.Rule) []wildcard.Pattern {
	if r.Kind != rule.Parameter {
		return r.Patterns
	}
	field, value, _ := strings.Cut(r.Specifier, ":")
	return []wildcard.Pattern{wildcard.Stars(strings.TrimSpace(field) + ":" + strings.TrimSpace(value))}
}

func (r *listed) textRegions(in space) []*region {
	return collect.Map(textPatterns(&r.Rule), func(p wildcard.Pattern) *region { return &region{space: in, owner: r, text: p} })
}

// globEscaper makes a glob in which only * is special.
var globEscaper = strings.NewReplacer(`\`, `\\`, "?", `\?`, "[", `\[`)

func (p *Policy) hostRegions(r *listed) []*region {
	segments := collect.Map(r.Host.Labels, func(label wildcard.Pattern) string { return globEscaper.Replace(label.String()) })
	if r.Host.Subdomains {
		segments = append([]string{rule.AnyDepth, "*"}, segments...)
	}
	set := &pathset.Set{Glob: pathset.Parse(strings.Join(segments, "/")), Flat: true}
	regions := []*region{{space: space{r.Tool, hosts}, owner: r, paths: set}}
	// Anyone may turn the sandbox on, so a rule as wide as *.com always counts there.
	isWide := r.Host.Subdomains && len(r.Host.Labels) < 2
	if !r.isAsk() && (p.maySandbox || isWide) {
		regions = append(regions, &region{space: space{r.Tool, sandboxHosts}, owner: r, paths: set})
	}
	return regions
}

func globOf(path rule.Path) pathset.Glob {
	glob := pathset.Parse(strings.Join(path.Segments, "/"))
	glob.DirOnly = path.FolderOnly
	return glob
}

// namedPaths returns what the pattern of a path rule or a negation names, whatever is taken back from it.
func (r *listed) namedPaths(in space) *region {
	return &region{space: in, owner: r, paths: &pathset.Set{Glob: globOf(r.Path)}}
}

// projectSpace returns the space that stands for all those of a relative path rule.
func (r *listed) projectSpace() space { return space{r.fileTools()[0], projectFiles} }

// fileTools returns the tools that a path rule governs.
func (r *listed) fileTools() []string {
	switch {
	case r.Tool == "Edit" && r.isAllow():
		return []string{"Write", "Edit", "NotebookEdit", "Read"}
	case r.Tool == "Edit":
		return []string{"Write", "Edit", "NotebookEdit"}
	case r.isDeny():
		return []string{"Read", "Write", "Edit"}
	}
	return []string{"Read"}
}

func (p *Policy) allFiles() []inputKind {
	if len(p.config.AdditionalDirectories) > 0 {
		return []inputKind{projectFiles, homeFiles, systemFiles, addedFiles}
	}
	return []inputKind{projectFiles, homeFiles, systemFiles}
}

func (p *Policy) fileRegions(r *listed) []*region {
	kinds := []inputKind{projectFiles}
	switch anchor := r.Path.Anchor; {
	case anchor == rule.Current && r.isGuard() && len(p.config.AdditionalDirectories) > 0:
		kinds = append(kinds, addedFiles)
	case anchor == rule.Home:
		kinds = []inputKind{homeFiles}
	case anchor == rule.Root && r.Path.Segments[0] == rule.AnyDepth:
		kinds = p.allFiles()
	case anchor == rule.Root:
		kinds = []inputKind{systemFiles}
	}
	set := &pathset.Set{Glob: globOf(r.Path), Except: r.negations.globs}
	var regions []*region
	for _, tool := range r.fileTools() {
		for _, kind := range kinds {
			// Outside the project, an Edit rule grants reading only where it could also write.
			uncertain := r.Tool == "Edit" && tool == "Read" && kind != projectFiles
			regions = append(regions, &region{space: space{tool, kind}, owner: r, paths: set, uncertain: uncertain})
		}
	}
	return regions
}

// toolRegions gives a whole-tool rule all of each space of the tools that it governs.
func (p *Policy) toolRegions(r *listed) []*region {
	var regions []*region
	everyPath := &pathset.Set{Glob: pathset.Parse(rule.AnyDepth)}
	for tool := range strings.FieldsSeq("Bash PowerShell Read Write Edit NotebookEdit WebFetch Skill Agent Cd") {
		// What may not be read may not be overwritten.
		deniedWithRead := r.isDeny() && (tool == "Write" || tool == "Edit") && r.NamesTool("Read")
		if !r.NamesTool(tool) && !deniedWithRead {
			continue
		}
		for _, kind := range p.kindsOf(tool) {
			if !r.ProjectOnly || kind == projectFiles || kind == addedFiles {
				regions = append(regions, &region{space: space{tool, kind}, owner: r, text: wildcard.Any, paths: everyPath})
			}
		}
	}
	if len(regions) == 0 || strings.Contains(r.Tool, "*") {
		regions = append(regions, r.textRegions(space{"", toolNames})...)
	}
	return regions
}

func (p *Policy) kindsOf(tool string) []inputKind {
	switch {
	case tool == "Bash" || tool == "PowerShell":
		return []inputKind{commands}
	case tool == "WebFetch":
		return []inputKind{hosts}
	case rule.PathTool(tool) != "":
		return p.allFiles()
	}
	return []inputKind{names}
}

// regionsToCover returns the regions that other rules must cover to stand in for r.
func (r *listed) regionsToCover() []*region {
	// The client lets gen/** match a file named gen too, which nobody means.
	guardsFolder := r.Kind == rule.File && r.isGuard() && strings.HasSuffix(r.Specifier, "/**") &&
		r.Path.Segments[len(r.Path.Segments)-1] != "*"
	var regions []*region
	for _, reg := range r.regions {
		if guardsFolder {
			reg = &region{space: reg.space, owner: r, paths: new(*reg.paths)}
			reg.paths.Glob.DirOnly = true
		}
		if !reg.uncertain {
			regions = append(regions, reg)
		}
	}
	return regions
}
