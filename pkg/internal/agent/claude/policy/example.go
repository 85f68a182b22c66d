package policy

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/code/tier"
)

// readable replaces the filler in a witness with ordinary words, where it stays a witness.
func (a *analysis) readable(input string, within []*region, covers []cover) string {
	in := within[0].space
	for _, spelling := range spellings(in, input) {
		if !slices.ContainsFunc(within, func(r *region) bool { return !a.holds(r, spelling) }) && a.coveredBy(covers, in, spelling) == nil {
			return spelling
		}
	}
	return input
}

func spellings(in space, input string) []string {
	var tries []string
	switch {
	case in.realm.isFiles() && in.tool == "NotebookEdit":
		tries = append(tries, fillSegments(input, "lib", "notes.ipynb"))
	case in.realm.isFiles():
		tries = append(tries, fillSegments(input, "lib", "a.txt"))
	case !in.realm.isText() && input == filler:
		tries = append(tries, "example/com")
	case !in.realm.isText():
		tries = append(tries, fillSegments(input, "www", "com"))
	case in.realm == toolNames && input == "mcp__"+filler:
		tries = append(tries, "mcp__server__tool")
	}
	if !strings.Contains(input, filler) {
		return nil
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

// call turns an input of r's space into the call that it stands for.
func (p *policy) call(r *region, input string) agent.Call {
	if r.realm.isFiles() {
		input = recase(input, r.entry.Specifier)
	}
	switch r.realm {
	case toolNames:
		return rule.Call(input, "")
	case hosts:
		input = "https://" + strings.ReplaceAll(input, "/", ".") + "/"
	case sandboxHosts:
		return rule.Call("Bash", "curl https://"+strings.ReplaceAll(input, "/", ".")+"/")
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
	case commands, names, parameters:
	}
	return rule.Call(r.tool, input)
}

// recase gives each segment of a path the letter case that it has in model.
func recase(text, model string) string {
	if model == strings.ToLower(model) {
		return text
	}
	spelled := map[string]string{}
	for piece := range strings.SplitSeq(model, "/") {
		spelled[strings.ToLower(piece)] = piece
	}
	pieces := strings.Split(text, "/")
	for i, piece := range pieces {
		if original, found := spelled[piece]; found {
			pieces[i] = original
		}
	}
	return strings.Join(pieces, "/")
}

// locate returns the realm of a path as the catalogue spells it, and the path within that realm.
func locate(file string) (realm, string) {
	if rest, found := strings.CutPrefix(file, "~/"); found {
		return homeFiles, rest
	}
	if rest, found := strings.CutPrefix(file, "/"); found {
		return systemFiles, rest
	}
	return projectFiles, file
}

// known yields the realistic calls among e's regions, worst first.
func (a *analysis) known(e *entry) iter.Seq[agent.Call] {
	return func(yield func(agent.Call) bool) {
		done := map[space]bool{}
		for _, r := range e.regions {
			if done[r.space] {
				continue
			}
			done[r.space] = true
			for _, input := range a.knownIn(r) {
				if !a.spend(callCost) || !yield(rule.Call(r.tool, input)) {
					return
				}
			}
		}
	}
}

func (a *analysis) knownIn(r *region) []string {
	switch {
	case r.realm == commands:
		return a.catalogueFor(r.tool).Examples(commandPatterns(r.entry))
	case r.realm.isFiles() && r.tool != "NotebookEdit":
		var files []string
		home := homeIn(r.entry)
		for _, file := range a.sensitivePaths(r.tool != "Read") {
			if rest, found := strings.CutPrefix(file, "~/"); found && home != "" {
				file = home + "/" + rest
			}
			if in, rest := locate(file); in == r.realm && a.holds(r, rest) {
				files = append(files, file)
			}
		}
		return files
	}
	return nil
}

func (a *analysis) sensitivePaths(write bool) []string {
	if a.sensitive[write] == nil {
		a.sensitive[write] = tier.SensitivePaths(write)
	}
	return a.sensitive[write]
}

// homeIn returns the home folder that an absolute path rule names or lies above, or "".
func homeIn(e *entry) string {
	if e.Kind != rule.File || e.Path.Anchor != rule.Root {
		return ""
	}
	segments := strings.Split(strings.Trim(e.Specifier, "/")+"/*", "/")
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

// made yields, for each of regions, a call made from its pattern that no cover holds.
func (a *analysis) made(regions []*region, covers ...cover) iter.Seq[agent.Call] {
	return func(yield func(agent.Call) bool) {
		for _, r := range regions {
			// The evaluator knows nothing of these, so it could confirm no example.
			if r.realm == sandboxHosts || r.realm == parameters {
				continue
			}
			if input, _, found := a.outside([]*region{r}, covers...); found && !yield(a.call(r, input)) {
				return
			}
		}
	}
}

// shared yields calls that lie in one of regions and in one of others, and that no cover holds.
func (a *analysis) shared(regions []*region, others func(*region) []*region, covers ...cover) iter.Seq[agent.Call] {
	return func(yield func(agent.Call) bool) {
		for _, r := range regions {
			if r.realm == sandboxHosts || r.realm == parameters {
				continue
			}
			for _, other := range others(r) {
				if other.space != r.space {
					continue
				}
				if input, _, found := a.outside([]*region{r, other}, covers...); found && !yield(a.call(r, input)) {
					return
				}
			}
		}
	}
}

// first returns the first call of sources that passes test.
func (a *analysis) first(test func(agent.Call) bool, sources ...iter.Seq[agent.Call]) (agent.Call, bool) {
	for _, source := range sources {
		for call := range source {
			if !a.spend(callCost + len(call.Input)) {
				return agent.Call{}, false
			}
			if test(call) {
				return call, true
			}
		}
	}
	return agent.Call{}, false
}

// later puts off the work of finding calls until one is asked for.
func later(find func() []agent.Call) iter.Seq[agent.Call] {
	return func(yield func(agent.Call) bool) { slices.Values(find())(yield) }
}
