package usage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
)

// rowKey tells rows apart. One pattern has several rows where its calls differ in tier or status.
type rowKey struct {
	pattern string
	tier    tier.Tier
	status  Status
	partial bool
	// needless marks what the client runs without a rule.
	needless bool
	// rule is the allow, ask or deny rule that decides, and reason says why a tier is 4.
	rule, reason string
}

type row struct {
	rowKey
	// example is masked, and tool is the one that it was given to.
	tool, example string
	deny          []string
	// fits marks a command's row whose pattern matches one of its calls.
	fits bool
	// count leaves out the refused calls.
	count, refused int
}

// asks reports whether an ask rule decides the row, which is somebody's choice and not ours to undo.
func (r *row) asks() bool { return r.status == New && r.rule != "" }

type table struct {
	rows map[rowKey]*row
	// overflow marks a table that had no room for a row.
	overflow bool
}

// sighting is a call, or one command of it, that belongs in a row.
type sighting struct {
	rowKey
	tool, example string
	// step is nil unless the pattern is for one command.
	step *step
}

// find returns the row for a sighting, or nil where the table is full.
func (t *table) find(seen sighting) *row {
	if found := t.rows[seen.rowKey]; found != nil {
		return found
	}
	if len(t.rows) >= mostRows && (seen.tier != tier.Destructive || len(t.rows) >= mostRows+mostDestructiveRows) {
		t.overflow = true
		return nil
	}
	found := &row{rowKey: seen.rowKey, tool: seen.tool, example: shorten(seen.example)}
	t.rows[seen.rowKey] = found
	return found
}

// sorted orders rows by tier, with the unclassified last, and then by falling count.
func (t *table) sorted() []*row {
	place := func(r *row) tier.Tier { return cmp.Or(r.tier, tier.Destructive+1) }
	return slices.SortedFunc(maps.Values(t.rows), func(a, b *row) int {
		if order := cmp.Or(int(place(a)-place(b)), b.count-a.count, strings.Compare(a.pattern, b.pattern)); order != 0 {
			return order
		}
		return strings.Compare(fmt.Sprint(a.rowKey), fmt.Sprint(b.rowKey))
	})
}

func keyFor(pattern string, rating tier.Rating, decision agent.Decision) rowKey {
	key := rowKey{pattern: shorten(pattern), tier: rating.Tier, status: New}
	if rating.Tier == tier.Destructive {
		key.reason = rating.Reason
	}
	if deny := denial(decision.Parts...); deny != nil {
		key.status, key.rule = Denied, deny.Text
		return key
	}
	wanted := agent.Ask
	if decision.Verdict == agent.Allow {
		wanted, key.needless = agent.Allow, true
	}
	for _, part := range decision.Parts {
		at := slices.IndexFunc(part.Matches, func(r agent.Rule) bool { return r.Verdict == wanted })
		if at < 0 {
			continue
		}
		key.rule = part.Matches[at].Text
		if wanted == agent.Allow {
			key.status, key.needless = Covered, false
		}
		break
	}
	return key
}

// cut returns the key for a command whose end is unknown, which is one tier up.
func (k rowKey) cut(partial bool) rowKey {
	k.partial = partial
	if !partial || k.tier == tier.Unclassified || k.tier == tier.Destructive {
		return k
	}
	k.tier++
	if k.tier == tier.Destructive {
		k.reason = "writes, and the logger cut off its end"
	}
	return k
}
