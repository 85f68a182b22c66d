package rule

import (
	"path"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/frontmatter"
)

// Anchor is the folder that a path pattern starts from.
type Anchor int

// The anchors.
const (
	// Current is x or ./x. It is the project too, but only these patterns can be
	// negated, and as guards they also apply in additional directories.
	Current Anchor = iota
	// Project is /x.
	Project
	// Home is ~/x.
	Home
	// Root is //x.
	Root
)

// AnyDepth is the segment that stands for any number of folders, or none.
const AnyDepth = "**"

// Path is the gitignore pattern of a Read or Edit rule. It matches a file or
// folder, and so everything inside that folder. Letter case never counts.
type Path struct {
	Anchor Anchor
	// Negated patterns take back what earlier Current patterns of the same tool,
	// list and file matched, unless a folder above is still matched.
	Negated bool
	// Segments are in lower case, and each is AnyDepth or in the syntax of
	// path.Match. The last is never AnyDepth. A pattern that applies at any depth
	// starts with one, so the difference between allow and deny is already here.
	Segments []string
	// FolderOnly patterns do not match a file of that name.
	FolderOnly bool
	// Doubtful patterns have an escape such as \w or \x65, which the client hands to a
	// regular expression. Segments then match too much where that opens access, and too little where it closes it.
	Doubtful bool
}

// Match reports whether the pattern, negated or not, matches a file or a folder
// above it. file is clean, and relative to the anchor.
func (p Path) Match(file string) bool {
	return len(p.Depths(strings.Split(strings.ToLower(file), "/"))) > 0
}

// Depths returns, in ascending order, each n for which the pattern matches the
// first n of names. names is a file's path below the anchor, in lower case.
func (p Path) Depths(names []string) []int {
	if len(p.Segments) == 0 {
		return nil
	}
	// reached[n] says that the segments so far match the first n names.
	var room [16]bool
	reached := append(room[:0], make([]bool, len(names)+1)...)
	reached[0] = true
	for _, segment := range p.Segments {
		if segment == AnyDepth {
			for n := range names {
				reached[n+1] = reached[n+1] || reached[n]
			}
			continue
		}
		alive := false
		for n := len(names); n > 0; n-- {
			reached[n] = reached[n-1] && matchSegment(segment, names[n-1])
			alive = alive || reached[n]
		}
		if reached[0] = false; !alive {
			return nil
		}
	}
	var depths []int
	for n, matched := range reached {
		if matched && (n < len(names) || !p.FolderOnly) {
			depths = append(depths, n)
		}
	}
	return depths
}

func matchSegment(segment, name string) bool {
	matched, _ := path.Match(segment, name) // a malformed pattern matches nothing
	return matched
}

func (r *Rule) file() {
	if owner := PathTool(r.Tool); owner != r.Tool {
		r.ignore("is never consulted: "+owner+" rules govern the paths of "+r.Tool, Spell(owner, r.Specifier))
		return
	}
	r.Kind = File
	// The client takes ./ off first, so ./!x is a negation too.
	anchor, text := cutAnchor(r.Specifier)
	r.Path.Anchor = anchor
	text, r.Path.Negated = strings.CutPrefix(text, "!")
	r.compilePath(text)
	r.reviewPath()
}

// cutAnchor returns the gitignore pattern that applies below the anchor.
func cutAnchor(text string) (Anchor, string) {
	switch {
	case strings.HasPrefix(text, "//"):
		return Root, text[1:]
	case strings.HasPrefix(text, "~/"):
		return Home, text[1:]
	case strings.HasPrefix(text, "/"):
		return Project, text
	}
	return Current, strings.TrimPrefix(text, "./")
}

func (r *Rule) compilePath(text string) {
	text = strings.TrimPrefix(text, "\uFEFF")
	// The client drops a final /**. What is left of gen/** has no slash, so that
	// in a guard it applies at any depth; an allow is pinned to the top again.
	pinned := false
	if stem, found := strings.CutSuffix(text, "/**"); found && strings.Trim(stem, "/") != "" {
		text, pinned = stem, !r.isGuard() && !r.Path.Negated
	}
	if trimmed := strings.TrimRightFunc(text, frontmatter.IsSpace); !escaped(text, len(trimmed)) {
		text = trimmed
	}
	text = r.withoutDoubts(text)
	r.Path.FolderOnly = strings.HasSuffix(text, "/")
	text = strings.TrimRight(text, "/")
	if text == "" {
		return
	}
	var segments []string
	if !pinned && !strings.Contains(text, "/") {
		segments = append(segments, AnyDepth)
	}
	for segment := range strings.SplitSeq(strings.ToLower(text), "/") {
		if segment != "" && (segment != AnyDepth || len(segments) == 0 || segments[len(segments)-1] != AnyDepth) {
			segments = append(segments, normalSegment(segment))
		}
	}
	switch last := len(segments) - 1; {
	case segments[last] != AnyDepth:
	case r.Path.FolderOnly && last > 0:
		segments = segments[:last]
	default:
		segments = append(segments, "*")
	}
	r.Path.Segments = segments
}

// withoutDoubts replaces what the client reads in a way of its own, and notes that the pattern is Doubtful.
func (r *Rule) withoutDoubts(text string) string {
	const hexDigits = "0123456789abcdefABCDEF"
	opens := r.isGuard() == r.Path.Negated
	// Our lower case makes k and i of these two letters, and the client's does not.
	if !opens && strings.ContainsAny(text, "\u212A\u0130") {
		r.Path.Doubtful, text = true, strings.NewReplacer("\u212A", "\uFFFD", "\u0130", "\uFFFD").Replace(text)
	}
	var plain strings.Builder
	for {
		before, after, _ := strings.Cut(text, `\`)
		if after == "" {
			return plain.String() + text
		}
		isCode := len(after) > 1 && strings.ContainsAny(after[:1], "xu") && strings.Contains(hexDigits, after[1:2])
		isRegexp := isCode || strings.ContainsAny(after[:1], "bBcdDfnrsStvwW0123456789")
		switch plain.WriteString(before); {
		case !isRegexp:
			plain.WriteString(`\` + after[:1])
		case opens:
			plain.WriteString("*")
			after = after[:1] + strings.TrimLeft(after[1:], hexDigits)
		default:
			plain.WriteString(`\\` + after[:1])
		}
		r.Path.Doubtful, text = r.Path.Doubtful || isRegexp, after[1:]
	}
}

func normalSegment(segment string) string {
	for segment != AnyDepth && strings.Contains(segment, "**") {
		if segment = strings.ReplaceAll(segment, "**", "*"); segment == AnyDepth {
			return "*"
		}
	}
	if !strings.Contains(segment, "[") {
		return segment
	}
	// The client has no negated classes: ^ and ! are members like any other.
	return strings.NewReplacer("[^", `[\^`, "[-", `[\-`, "-]", `\-]`).Replace(segment)
}
