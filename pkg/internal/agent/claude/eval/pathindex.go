package eval

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

// pathIndex finds the path rules that may match a path.
type pathIndex struct {
	rules   []*ListedRule
	byPiece wildcard.PieceIndex
	// below holds earlier rules that many indexes share, or is nil.
	below *pathIndex
}

func (x *pathIndex) add(r *ListedRule) {
	const globCharacters = `*?[]\`
	var literals []string
	for _, segment := range r.Path.Segments {
		// Every name of a path lies between slashes. What lies between two glob characters may be a class.
		name := "/" + segment + "/"
		start, end := strings.IndexAny(name, globCharacters), strings.LastIndexAny(name, globCharacters)
		literals = append(literals, name[:max(start, 0)], name[end+1:])
	}
	if x.byPiece == nil {
		x.byPiece = wildcard.PieceIndex{}
	}
	x.byPiece.Add(len(x.rules), literals)
	x.rules = append(x.rules, r)
}

// near returns, in order, the rules that may match a path in lower case.
func (x *pathIndex) near(file string) matches {
	var found matches
	if x.below != nil {
		found = x.below.near(file)
	}
	for _, i := range x.byPiece.Candidates(file + "/") {
		found = append(found, x.rules[i])
	}
	return found
}

// pathRules returns the Read or Edit rules in force on an absolute path, with the
// negations that took others back. A folder also meets the rules that end in a slash.
func (e *Evaluator) pathRules(tool, file string, folder bool) matches {
	file = strings.ToLower(file)
	near := e.index().paths(tool).near(file)
	if len(near) == 0 {
		return nil
	}
	below := func(anchor string) []string {
		relative, inside := strings.CutPrefix(file, strings.ToLower(strings.TrimSuffix(anchor, "/"))+"/")
		switch {
		case !inside || relative == "":
			return nil
		case folder:
			relative += "/"
		}
		return strings.Split(relative, "/")
	}
	names := [...][]string{rule.Project: below(agent.Root), rule.Home: below(agent.Home), rule.Root: below("/")}
	found := collect.Where(near, func(r *ListedRule) bool {
		return r.Path.Anchor != rule.Current && len(depths(r, names[r.Path.Anchor])) > 0
	})
	near = collect.Where(near, func(r *ListedRule) bool { return r.Path.Anchor == rule.Current })
	found = append(found, gitignore(near, names[rule.Project])...)
	for _, directory := range e.working[1:] {
		guards := collect.Where(near, func(r *ListedRule) bool { return r.List != agent.Allow })
		found = append(found, gitignore(guards, below(directory))...)
	}
	return found
}

// depths is Path.Depths for names that end in an empty one where the path is a folder.
func depths(r *ListedRule, names []string) []int {
	found := r.Path.Depths(names)
	if last := len(found) - 1; last >= 0 && found[last] == len(names) && names[len(names)-1] == "" {
		return found[:last]
	}
	return found
}

// gitignore returns the rules that match names and that no later negation in
// their list and file takes back, and the negations that match.
func gitignore(rules matches, names []string) matches {
	type level struct {
		list  agent.Verdict
		file  string
		depth int
	}
	var found matches
	var negated []level
	for _, r := range slices.Backward(rules) {
		for _, depth := range depths(r, names) {
			at := level{r.List, r.Source.Span.File, depth}
			if slices.Contains(negated, at) {
				continue
			}
			if found = append(found, r); r.Path.Negated {
				negated = append(negated, at)
			}
		}
	}
	return found
}
