package keys

import (
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

func FuzzAPathParsesAsItself(f *testing.F) {
	f.Add("enabledPlugins", `a.b="c"`)
	f.Add("", "\n.\\")
	f.Fuzz(func(t *testing.T, outer, inner string) {
		at := Path{outer, inner}
		if utf8.ValidString(outer+"."+inner) && !slices.Equal(ParsePath(at.String()), Path{secret.Mask(outer), secret.Mask(inner)}) {
			t.Errorf("%q is written as %s, and read as %q", []string(at), at, []string(ParsePath(at.String())))
		}
	})
}
