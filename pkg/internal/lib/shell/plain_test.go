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
		if !isPlain(line) {
			return
		}
		want, err := syntax.NewParser().Parse(strings.NewReader(line), "")
		if err != nil {
			t.Fatalf("%q is not plain: %v", line, err)
		}
		if diff := cmp.Diff(want, parsePlain(line), cmp.Comparer(func(a, b syntax.Pos) bool { return a == b })); diff != "" {
			t.Errorf("%q: %s", line, diff)
		}
		walked := collector{line: line}
		walked.statement(want.Stmts[0], scope{})
		if got, err := Commands(line); err != nil || !cmp.Equal(walked.commands, got) {
			t.Errorf("%q: got %+v, %v, want %+v", line, got, err, walked.commands)
		}
	})
}
