package collect_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

func length(word string) int   { return len(word) }
func isLong(word string) bool  { return len(word) > 2 }
func isEmpty(word string) bool { return word == "" }

func same[T any](t *testing.T, name string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

func TestOrderAndInputAreKept(t *testing.T) {
	words := []string{"to", "b c", "to", "or", "not"}
	same(t, "Map", collect.Map(words, length), []int{2, 3, 2, 2, 3})
	same(t, "Flat", collect.Flat(words, strings.Fields), []string{"to", "b", "c", "to", "or", "not"})
	same(t, "Where", collect.Where(words, isLong), []string{"b c", "not"})
	same(t, "Unique", collect.Unique(words), []string{"to", "b c", "or", "not"})
	same(t, "UniqueBy", collect.UniqueBy(words, length), []string{"to", "b c"})
	same(t, "Set", collect.Set(words, length), map[int]bool{2: true, 3: true})
	same(t, "SetOf", collect.SetOf(words), map[string]bool{"to": true, "b c": true, "or": true, "not": true})
	same(t, "Groups", collect.Groups(words, length), map[int][]string{2: {"to", "to", "or"}, 3: {"b c", "not"}})
	if first, found := collect.First(words, isLong); first != "b c" || !found {
		t.Errorf("First = %q, %t", first, found)
	}
	if first, found := collect.First(words, isEmpty); found {
		t.Errorf("First found %q", first)
	}
	same(t, "the input", words, []string{"to", "b c", "to", "or", "not"})
}

// Callers compare results with nil to learn that there are none.
func TestNothingIsNil(t *testing.T) {
	same(t, "Map", collect.Map([]string{}, length), nil)
	same(t, "Flat", collect.Flat([]string{" "}, strings.Fields), nil)
	same(t, "Where", collect.Where([]string{"a"}, isLong), nil)
	same(t, "Unique", collect.Unique([]string{}), nil)
}
