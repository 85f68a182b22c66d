package policy

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// calls yields candidates for an example. The work of finding each is put off until it is asked for.
type calls = iter.Seq[agent.Call]

// firstCall returns the first call of sources that passes test.
func (s *search) firstCall(test callTest, sources ...calls) (agent.Call, bool) {
	for _, source := range sources {
		for call := range source {
			if !s.Spend(callCost + len(call.Input)) {
				return agent.Call{}, false
			}
			if test(call) {
				return call, true
			}
		}
	}
	return agent.Call{}, false
}

// realistic yields the catalogue's calls that lie in r, worst first.
func (s *search) realistic(r *listed) calls {
	return func(yield func(agent.Call) bool) {
		for _, reg := range collect.UniqueBy(r.regions, func(reg *region) space { return reg.space }) {
			for _, input := range s.realisticInputs(reg) {
				if !s.Spend(callCost) || !yield(rule.Call(reg.tool, input)) {
					return
				}
			}
		}
	}
}

func (s *search) realisticInputs(reg *region) []string {
	switch {
	case reg.kind == commands:
		return s.catalogueFor(reg.tool).Examples(reg.owner.commandPatterns())
	case !reg.kind.isFiles() || reg.tool == "NotebookEdit":
		return nil
	}
	var files []string
	home := reg.owner.homeFolder()
	for _, file := range tier.SensitivePaths(reg.tool != "Read") {
		if rest, found := strings.CutPrefix(file, "~/"); found && home != "" {
			file = home + "/" + rest
		}
		if kind, rest := splitAnchor(file); kind == reg.kind && s.holds(reg, rest) {
			files = append(files, file)
		}
	}
	return files
}

// splitAnchor returns where a path starts, as the catalogue spells it, and the path from there.
func splitAnchor(file string) (inputKind, string) {
	if rest, found := strings.CutPrefix(file, "~/"); found {
		return homeFiles, rest
	}
	if rest, found := strings.CutPrefix(file, "/"); found {
		return systemFiles, rest
	}
	return projectFiles, file
}

// anchored spells a path as a rule does, where an absolute one takes two slashes.
func anchored(file string) string {
	if path.IsAbs(file) {
		return "/" + file
	}
	return file
}

// homeFolder returns the home folder that an absolute path rule names or lies above, or "".
func (r *listed) homeFolder() string {
	if r.Kind != rule.File || r.Path.Anchor != rule.Root {
		return ""
	}
	segments := strings.Split(strings.Trim(r.Specifier, "/")+"/*", "/")
	if segments[0] == "root" {
		return "/root"
	}
	at := slices.IndexFunc(segments, func(name string) bool { return name == "home" || strings.EqualFold(name, "Users") })
	if at < 0 {
		return ""
	}
	if strings.Contains(segments[at+1], "*") {
		segments[at+1] = "dev"
	}
	return "/" + strings.Join(segments[:at+2], "/")
}

// madeUp yields, for each of regions, a call made from its pattern that no excluded rule matches.
func (s *search) madeUp(regions []*region, excluded ...selection) calls {
	return func(yield func(agent.Call) bool) {
		for _, reg := range regions {
			if call, found := s.madeUpIn([]*region{reg}, excluded...); found && !yield(call) {
				return
			}
		}
	}
}

// madeUpInBoth is madeUp for the overlap of each of regions with each region that others returns for it.
func (s *search) madeUpInBoth(regions []*region, others func(*region) []*region, excluded ...selection) calls {
	return func(yield func(agent.Call) bool) {
		for _, reg := range regions {
			for _, other := range others(reg) {
				if other.space != reg.space {
					continue
				}
				if call, found := s.madeUpIn([]*region{reg, other}, excluded...); found && !yield(call) {
					return
				}
			}
		}
	}
}

func (s *search) madeUpIn(within []*region, excluded ...selection) (agent.Call, bool) {
	// The evaluator knows nothing of these, so it could confirm no example.
	if kind := within[0].kind; kind == sandboxHosts || kind == parameters {
		return agent.Call{}, false
	}
	input, _, found := s.uncovered(within, excluded...)
	return s.callFor(within[0], input), found
}

// callFor turns an input of a region's space into the call that it stands for.
func (p *Policy) callFor(reg *region, input string) agent.Call {
	if reg.kind.isFiles() {
		input = recase(input, reg.owner.Specifier)
	}
	switch reg.kind {
	case toolNames:
		return rule.Call(input, "")
	case hosts:
		input = "https://" + strings.ReplaceAll(input, "/", ".") + "/"
	case sandboxHosts:
		return bash("curl https://" + strings.ReplaceAll(input, "/", ".") + "/")
	case projectFiles:
		if strings.HasPrefix(input, "~") {
			input = "./" + input
		}
	case addedFiles:
		input = path.Join(p.config.AdditionalDirectories[0], input)
	case homeFiles:
		input = "~/" + input
	case systemFiles:
		input = "/" + input
	}
	return rule.Call(reg.tool, input)
}

// recase gives each segment of a path the letter case that it has in model.
func recase(text, model string) string {
	spelled := map[string]string{}
	for piece := range strings.SplitSeq(model, "/") {
		spelled[strings.ToLower(piece)] = piece
	}
	pieces := strings.Split(text, "/")
	for i, piece := range pieces {
		pieces[i] = cmp.Or(spelled[piece], piece)
	}
	return strings.Join(pieces, "/")
}

// readable replaces the filler in an input with ordinary words, if that keeps it in within and out of excluded.
func (s *search) readable(input string, within []*region, excluded []selection) string {
	if !strings.Contains(input, filler) {
		return input
	}
	in := within[0].space
	for _, spelling := range spellings(in, input) {
		misses := func(reg *region) bool { return !s.holds(reg, spelling) }
		if !slices.ContainsFunc(within, misses) && s.regionHolding(in, spelling, excluded...) == nil {
			return spelling
		}
	}
	return input
}

func spellings(in space, input string) []string {
	var tries []string
	switch {
	case in.kind.isFiles() && in.tool == "NotebookEdit":
		tries = append(tries, fillSegments(input, "lib", "notes.ipynb"))
	case in.kind.isFiles():
		tries = append(tries, fillSegments(input, "lib", "a.txt"))
	case !in.kind.isText() && input == filler:
		tries = append(tries, "example/com")
	case !in.kind.isText():
		tries = append(tries, fillSegments(input, "www", "com"))
	case in.kind == toolNames && input == "mcp__"+filler:
		tries = append(tries, "mcp__server__tool")
	}
	for _, word := range [...]string{"x", "y", "z", "7", "xyzzy"} {
		tries = append(tries, strings.ReplaceAll(input, filler, word))
	}
	return tries
}

// fillSegments names the segments that are only a filler: last at the end, and inner elsewhere.
func fillSegments(input, inner, last string) string {
	segments := strings.Split(input, "/")
	for i, segment := range segments {
		switch {
		case segment != filler:
			segments[i] = strings.ReplaceAll(segment, filler, "x")
		case i < len(segments)-1:
			segments[i] = inner
		default:
			segments[i] = last
		}
	}
	return strings.Join(segments, "/")
}
