package diff

import (
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// itemChanges counts a new or edited grant and a removed guard as wider, and their opposites as narrower.
func itemChanges(before []agent.Item, file *agent.File) []Change {
	key, after := file.Key(), file.Items
	var changes []Change
	report := func(direction Direction, item agent.Item, detail string) {
		change := Change{Direction: direction, File: file.Path, Key: key, Span: item.Span, Subject: item.Subject(key), Detail: detail}
		if item.Grants {
			change.Tier = &item.Tier
		}
		changes = append(changes, change)
	}

	removed := unmatched(before, after)
	added, byValue := unmatched(after, before), map[[2]string]int{}
	for i, old := range removed {
		byValue[[2]string{old.Key, old.Value}] = i
	}
	identity := func(item agent.Item) agent.Identity { return item.Identity }
	earlier := agent.PairEdits(collect.Map(removed, identity), collect.Map(added, identity))
	replaced := map[int]bool{}
	for i, item := range added {
		edited := earlier[i]
		looser := -1
		for _, value := range item.StricterThan {
			if i, found := byValue[[2]string{item.Key, value}]; found {
				looser = i
				break
			}
		}
		switch {
		case edited >= 0 && item.Grants && (item.Kind != agent.Setting || item.Value == removed[edited].Value):
			old := removed[edited]
			replaced[edited] = !old.Guards || old.Stable() == item.Stable() // another command is not the same guard
			report(Wider, item, describeEdit(old, item))
			changes[len(changes)-1].Keys = keyChanges(old.Definition, item.Definition)
		case looser >= 0:
			replaced[looser] = true
			report(Narrower, item, "is stricter than "+removed[looser].Subject(key))
		case item.Grants:
			report(Wider, item, "is new and "+item.Effect)
		default:
			report(Narrower, item, "is a new guard")
		}
	}
	cover := agent.CoverIn(after)
	for i, old := range removed {
		old.Span = document.Start(file.Path)
		switch {
		case replaced[i]:
		case old.Guards && cover(old.Identity) >= 0:
		case old.Guards && (old.Kind == agent.Hook && !file.Session || !file.GuardsMoot()):
			report(Wider, old, "was a guard and is gone")
		default:
			report(Narrower, old, "is gone")
		}
	}
	return changes
}

// unmatched returns the items that others does not hold in the same form.
func unmatched(items, others []agent.Item) []agent.Item {
	scripts := make(map[agent.Identity][]agent.Script, len(others))
	for _, other := range others {
		for _, other.Digest = range append([]string{other.Digest}, other.SameDigests...) {
			scripts[other.Identity] = other.Scripts
		}
	}
	return slices.DeleteFunc(slices.Clone(items), func(item agent.Item) bool {
		theirs, held := scripts[item.Identity]
		return held && slices.EqualFunc(theirs, item.Scripts, agent.Script.Same)
	})
}

func describeEdit(old, item agent.Item) string {
	if edited := pathsNotIn(item.Scripts, old.Scripts); old.Identity == item.Identity && len(edited) > 0 {
		return "runs the changed " + strings.Join(edited, ", ")
	}
	return "has changed and " + item.Effect
}
