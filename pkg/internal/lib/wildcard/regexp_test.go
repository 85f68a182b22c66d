package wildcard

import (
	"regexp"
	"testing"
)

func FuzzSketch(f *testing.F) {
	f.Add(`^git (push|pull)( -[fv])?\s+.*[^a]{2,}(?i:x)`, "a*?")
	f.Fuzz(func(t *testing.T, expression, plain string) {
		// An optional part may add one pattern at each level.
		if count := len(Sketch(expression)); count > mostSketched+len(expression) {
			t.Errorf("%q has %d sketches", expression, count)
		}
		if sketches := Sketch(regexp.QuoteMeta(plain)); len(sketches) > 0 && !sketches[0].Match(plain) {
			t.Errorf("the sketch of the text %q is %v", plain, sketches)
		}
	})
}
