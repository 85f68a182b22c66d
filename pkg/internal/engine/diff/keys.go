package diff

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
)

// KeyChange is one key of a server or hook. Its values are masked JSON, and empty where the key is not set.
type KeyChange struct {
	Key    string `json:"key"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

func (c KeyChange) String() string {
	return fmt.Sprintf("%s was %s, and is now %s", c.Key, cmp.Or(c.Before, "not set"), cmp.Or(c.After, "not set"))
}

// keyChanges compares two definitions. It returns none unless it has both.
func keyChanges(before, after string) []KeyChange {
	old, oldErr := document.ParseJSON("", []byte(before), document.JSONC)
	now, nowErr := document.ParseJSON("", []byte(after), document.JSONC)
	if oldErr != nil || nowErr != nil {
		return nil
	}
	const most = 30
	changes := compareValues("", old.Root, now.Root)
	if len(changes) > most {
		changes = append(changes[:most], KeyChange{Key: "each of " + phrase.Plural(len(changes)-most, "more key"), Before: "one value", After: "another"})
	}
	return changes
}

func compareValues(key string, before, after *document.Node) []KeyChange {
	holdsKeys := func(value *document.Node) bool { return value == nil || value.Is(document.Object) }
	if holdsKeys(before) && holdsKeys(after) {
		values := func(object *document.Node) map[string]*document.Node {
			byName := map[string]*document.Node{}
			for _, member := range object.Fields() {
				byName[member.Key.Text] = member.Value
			}
			return byName
		}
		old, now := values(before), values(after)
		names := collect.Map(slices.Concat(after.Fields(), before.Fields()), func(member document.Member) string { return member.Key.Text })
		if key != "" {
			key += "."
		}
		return collect.Flat(collect.Unique(names), func(name string) []KeyChange { return compareValues(key+name, old[name], now[name]) })
	}
	change := KeyChange{Key: key, Before: shown(before), After: shown(after)}
	if change.Before == change.After {
		return nil
	}
	const longest = 1000
	change.Before, change.After = phrase.Clip(change.Before, longest), phrase.Clip(change.After, longest)
	return []KeyChange{change}
}

func shown(value *document.Node) string {
	if value == nil {
		return ""
	}
	return value.Canonical()
}
