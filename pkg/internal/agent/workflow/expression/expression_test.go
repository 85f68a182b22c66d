package expression

import (
	"strings"
	"testing"
)

func FuzzExpressions(f *testing.F) {
	f.Add("a ${{ github.event['x'].*.y || 'b}}' }} ${{ !contains(fromJSON('[1]'), env.A) && format('{0}', b) == 1 }} ${{")
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, found := range In(text) {
			if found.Start < end || !strings.HasPrefix(text[found.Start:found.End], opening) {
				t.Fatalf("%+v is misplaced", found)
			}
			end = found.End
			for _, given := range []Value{Free, Null, Computed, Theirs("a")} {
				if value := found.Evaluate(func(string) Value { return given }); max(value.True, value.False) == Never {
					t.Errorf("%s is neither true nor false", found)
				}
			}
		}
	})
}
