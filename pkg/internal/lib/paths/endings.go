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
	// glob is false for most, which are compared much faster as they stand.
	glob bool
}

// UnmarshalText reads patterns that white space separates.
func (e *Endings) UnmarshalText(text []byte) error {
	for pattern := range strings.FieldsSeq(string(text)) {
		pattern, folder := strings.CutSuffix(pattern, "/")
		*e = append(*e, ending{pattern, strings.Split(pattern, "/"), folder, strings.ContainsAny(pattern, "*?[")})
	}
	return nil
}

// Match reports whether a pattern matches a path, in the same letter case.
func (e Endings) Match(name string) bool { return e.match(strings.Split(name, "/")) }

func (e Endings) match(segments []string) bool {
	for i := range e {
		if e[i].matches(segments) {
			return true
		}
	}
	return false
}

func (e *ending) matches(segments []string) bool {
	for start := len(segments) - len(e.segments); start >= 0; start-- {
		part := segments[start : start+len(e.segments)]
		if !e.glob && slices.Equal(e.segments, part) || e.glob && slices.EqualFunc(e.segments, part, matchSegment) {
			return true
		}
		if !e.folder {
			break
		}
	}
	return false
}

func matchSegment(pattern, segment string) bool {
	if suffix, starred := strings.CutPrefix(pattern, "*"); starred && !strings.ContainsAny(suffix, "*?[") {
		return strings.HasSuffix(segment, suffix)
	}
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
