package eval

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/claude/rule"
)

// pathIndex files each path rule under one thing that every path it matches must have:
// a name, an extension, or the start of a name.
type pathIndex struct {
	byKey map[string][]*ListedRule
	// starts holds the lengths of the name starts among the keys.
	starts []int
}

const (
	globCharacters = `*?[]\`
	noKey          = ""
)

func (x *pathIndex) add(r *ListedRule) {
	if x.byKey == nil {
		x.byKey = map[string][]*ListedRule{}
	}
	best := noKey
	consider := func(key string) {
		if best == noKey || len(x.byKey[key]) <= len(x.byKey[best]) {
			best = key
		}
	}
	for _, segment := range r.Path.Segments {
		start := strings.IndexAny(segment, globCharacters)
		if start < 0 {
			consider(segment)
			continue
		}
		if extension := path.Ext(segment); extension != "" && !strings.ContainsAny(extension, globCharacters) {
			consider("/*" + extension)
		}
		if start > 0 {
			consider(segment[:start] + "/")
		}
	}
	if start, found := strings.CutSuffix(best, "/"); found && !slices.Contains(x.starts, len(start)) {
		x.starts = append(x.starts, len(start))
	}
	x.byKey[best] = append(x.byKey[best], r)
}

// near returns, in file order, the rules that may match a path in lower case.
func (x *pathIndex) near(file string) matches {
	found := slices.Clone(x.byKey[noKey])
	for name := range strings.SplitSeq(strings.TrimPrefix(file, "/"), "/") {
		found = append(append(found, x.byKey[name]...), x.byKey["/*"+path.Ext(name)]...)
		for _, length := range x.starts {
			if length <= len(name) {
				found = append(found, x.byKey[name[:length]+"/"]...)
			}
		}
	}
	slices.SortFunc(found, byPosition)
	return slices.Compact(found)
}

// pathRules returns the Read or Edit rules in force on an absolute path, with the
// negations that took others back. A folder also meets the rules that end in a slash.
func (e *Evaluator) pathRules(tool, file string, folder bool) matches {
	index := e.index().paths(tool)
	if len(index.byKey) == 0 {
		return nil
	}
	file = strings.ToLower(file)
	near := index.near(file)
	below := func(anchor string) []string {
		relative, inside := within(strings.ToLower(anchor), file)
		switch {
		case !inside || relative == "":
			return nil
		case folder:
			relative += "/"
		}
		return strings.Split(relative, "/")
	}
	names := [...][]string{rule.Project: below(agent.Root), rule.Home: below(agent.Home), rule.Root: below("/")}
	found := near.where(func(r *ListedRule) bool {
		return r.Path.Anchor != rule.Current && len(depths(r, names[r.Path.Anchor])) > 0
	})
	near = near.where(func(r *ListedRule) bool { return r.Path.Anchor == rule.Current })
	found = append(found, gitignore(near, names[rule.Project])...)
	for _, directory := range e.working[1:] {
		found = append(found, gitignore(near.where(func(r *ListedRule) bool { return r.List != agent.Allow }), below(directory))...)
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
