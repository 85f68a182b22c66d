package shell

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"mvdan.cc/sh/v3/syntax"
)

func FuzzPlain(f *testing.F) {
	for _, line := range []string{"git push origin +main:a --force-with-lease=b", "a  ~/b @c %d ", "A=1 a", " a", "a 'b'", "a=b", "a+=b", "a\tb", "a 2>b"} {
		f.Add(line)
	}
	for _, word := range strings.Fields("case coproc declare do done elif else esac export fi for function if in let local nameref readonly select then time typeset until while") {
		f.Add(word + " a")
	}
	f.Fuzz(func(t *testing.T, line string) {
		got := parsePlain(line)
		if got == nil {
			return
		}
		want, err := syntax.NewParser().Parse(strings.NewReader(line), "")
		if err != nil {
			t.Fatalf("%q is not plain: %v", line, err)
		}
		if diff := cmp.Diff(want, got, cmp.Comparer(func(a, b syntax.Pos) bool { return a == b })); diff != "" {
			t.Errorf("%q: %s", line, diff)
		}
	})
}
