package opencode

import (
	"slices"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/agent/lastmatch"
)

func FuzzAPlainCommandParsesAsItself(f *testing.F) {
	for seed := range strings.SplitSeq("git status|git  log --format=%h ~/a *.go|A=1 make|A+=1|export A|time make|cd a|a;b|in|done|unset a| a|a ", "|") {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := commandTexts(lastmatch.ParseLine(text)); isPlain(text) && !slices.Equal(got, []string{text}) {
			t.Errorf("%q parses as %q", text, got)
		}
	})
}
