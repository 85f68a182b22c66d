package paths

import (
	"path"
	"slices"
	"strings"
)

// Endings is a list of patterns for the end of a path, in whole segments. A final / takes in all that lies below.
type Endings []ending

type ending struct {
	// written has no final /.
	written  string
	segments []string
	folder   bool
}

// UnmarshalText reads patterns that white space separates.
func (e *Endings) UnmarshalText(text []byte) error {
	for pattern := range strings.FieldsSeq(string(text)) {
		pattern, folder := strings.CutSuffix(pattern, "/")
		*e = append(*e, ending{pattern, strings.Split(pattern, "/"), folder})
	}
	return nil
}

// Match reports whether a pattern matches a path, in the same letter case.
func (e Endings) Match(name string) bool { return e.match(strings.Split(name, "/")) }

func (e Endings) match(segments []string) bool {
	return slices.ContainsFunc(e, func(pattern ending) bool { return pattern.matches(segments) })
}

func (e ending) matches(segments []string) bool {
	for start := len(segments) - len(e.segments); start >= 0; start-- {
		if slices.EqualFunc(e.segments, segments[start:start+len(e.segments)], matchSegment) {
			return true
		}
		if !e.folder {
			break
		}
	}
	return false
}

func matchSegment(pattern, segment string) bool {
	matched, _ := path.Match(pattern, segment)
	return matched
}

// foldedEndings match paths in lower case.
type foldedEndings struct{ Endings }

func (f *foldedEndings) UnmarshalText(text []byte) error {
	err := f.Endings.UnmarshalText(text)
	for i, pattern := range f.Endings {
		f.Endings[i].segments = strings.Split(strings.ToLower(pattern.written), "/")
	}
	return err
}
