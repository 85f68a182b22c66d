// Package diff says what one inventory newly allows and stops, compared with another.
package diff

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/prove"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

// Direction says whether a change gives an agent more power or less.
type Direction string

// The directions.
const (
	Wider    Direction = "wider"
	Narrower Direction = "narrower"
	// Edited is a change to a script that an allow rule runs. It needs no approval.
	Edited Direction = "edited"
)

// Change is one cause of different behaviour.
type Change struct {
	Direction Direction `json:"direction"`
	File      string    `json:"file"`
	Subject   string    `json:"subject"`
	// A rule's change has an example call, with its verdict before and after.
	Tool    string        `json:"tool,omitempty"`
	Example string        `json:"example,omitempty"`
	Before  agent.Verdict `json:"before,omitempty"`
	After   agent.Verdict `json:"after,omitempty"`
	// Removed is the list that the subject has left, where the cause is a guard that is gone.
	Removed agent.Verdict `json:"removed,omitempty"`
	// Detail describes any other change.
	Detail string     `json:"detail,omitempty"`
	Tier   *tier.Tier `json:"tier,omitempty"`

	// Keys says how an edited server or hook differs.
	Keys []KeyChange `json:"keys,omitempty"`
	// Key is that of the file.
	Key  string         `json:"-"`
	Span finding.Span   `json:"-"`
	Kind agent.CallKind `json:"-"`
}

// Call returns the example as a finding shows it.
func (c Change) Call() string {
	return agent.Call{Kind: c.Kind, Tool: c.Tool, Input: c.Example}.Example()
}

// Between compares two inventories of the same paths. Wider changes come first, the worst leading.
func Between(ctx context.Context, before, after []*agent.File, catalogue *tier.Catalogue) ([]Change, error) {
	earlier := make(map[string]*agent.File, len(before))
	for _, file := range before {
		earlier[file.Key()] = file
	}
	changes := []Change{}
	for _, file := range after {
		old := cmp.Or(earlier[file.Key()], &agent.File{})
		found, err := prove.Changes(old, file)
		if err == nil {
			err = takeTiers(found, file, catalogue)
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Key(), err)
		}
		removed := removedGuards(old, file)
		for _, change := range found {
			if !change.Wider() || !file.GuardsMoot() {
				changes = append(changes, ruleChange(file, change, removed[change.Subject]))
			}
		}
		changes = append(changes, itemChanges(old.Items, file)...)
	}
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(strings.Compare(string(b.Direction), string(a.Direction)), rank(b)-rank(a))
	})
	return changes, nil
}

// takeTiers gives the change that an allow rule makes the rule's own tier, in place of its example's.
func takeTiers(changes []agent.Change, file *agent.File, catalogue *tier.Catalogue) error {
	if !slices.ContainsFunc(changes, agent.Change.Wider) {
		return nil
	}
	assessments, err := prove.Assess(file, catalogue)
	byPlace := collect.Groups(assessments, func(rated agent.Assessment) finding.Span { return rated.Rule.Span })
	for i, change := range changes {
		for _, rated := range byPlace[change.Span] {
			if change.Wider() && rated.Rule.Text == change.Subject {
				changes[i].Tier = rated.Tier
			}
		}
	}
	return err
}

// Widens reports whether any change is wider.
func Widens(changes []Change) bool {
	return slices.ContainsFunc(changes, func(c Change) bool { return c.Direction == Wider })
}

func rank(c Change) int {
	if c.Tier == nil {
		return tier.Unclassified.Rank()
	}
	return c.Tier.Rank()
}

// removedGuards returns the list of each deny or ask rule whose text the file no longer holds.
func removedGuards(old, file *agent.File) map[string]agent.Verdict {
	kept := collect.Set(file.Rules, func(rule agent.Rule) string { return rule.Text })
	removed := map[string]agent.Verdict{}
	for _, rule := range old.Rules {
		if rule.Verdict != agent.Allow && !kept[rule.Text] {
			removed[rule.Text] = rule.Verdict
		}
	}
	return removed
}

func ruleChange(file *agent.File, c agent.Change, removed agent.Verdict) Change {
	change := Change{Direction: Narrower, File: c.Span.File, Key: file.Key(), Span: c.Span, Subject: c.Subject, Removed: removed}
	if c.Wider() {
		change.Direction = Wider
	}
	if c.Assumed {
		change.Detail = "was added, moved or removed; these rules are compared by their text and order"
		return change
	}
	change.Kind, change.Tool, change.Example = c.Example.Kind, c.Example.Tool, c.Example.Input
	change.Before, change.After, change.Tier = c.Before, c.After, &c.Tier
	return change
}
