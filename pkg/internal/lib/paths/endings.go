package paths

import (
	"path"
	"slices"
	"strings"
)

// Endings is a list of patterns for the end of a path, in whole segments. A final / takes in all that lies below.
type Endings []ending

type ending struct {
	splitPath
	// written has no final /.
	written string
	folder  bool
}

type splitPath struct {
	segments []string
	// letters has a bit for each character that is spelled out. A path that lacks one of a pattern's cannot match it.
	letters uint64
}

func split(name string) splitPath { return splitPath{strings.Split(name, "/"), lettersOf(name)} }

func splitPattern(pattern string) splitPath {
	beforeClass, _, _ := strings.Cut(pattern, "[")
	return splitPath{strings.Split(pattern, "/"), lettersOf(beforeClass) &^ lettersOf("*?")}
}

func lettersOf(text string) (letters uint64) {
	for i := range len(text) {
		letters |= 1 << (text[i] % 64)
	}
	return letters
}

// UnmarshalText reads patterns that white space separates.
func (e *Endings) UnmarshalText(text []byte) error {
	for pattern := range strings.FieldsSeq(string(text)) {
		pattern, folder := strings.CutSuffix(pattern, "/")
		*e = append(*e, ending{splitPattern(pattern), pattern, folder})
	}
	return nil
}

// Match reports whether a pattern matches a path, in the same letter case.
func (e Endings) Match(name string) bool { return e.match(split(name)) }

func (e Endings) match(name splitPath) bool {
	for i := range e {
		if e[i].letters&^name.letters == 0 && e[i].matches(name.segments) {
			return true
		}
	}
	return false
}

func (e *ending) matches(segments []string) bool {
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
		f.Endings[i].splitPath = splitPattern(strings.ToLower(pattern.written))
	}
	return err
}
