// Package diff says what one inventory newly allows and stops, compared with another.
package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// Direction says whether a change gives an agent more power or less.
type Direction string

// The directions.
const (
	Wider    Direction = "wider"
	Narrower Direction = "narrower"
)

// Change is one cause of different behaviour. Secrets are masked in it.
type Change struct {
	Direction Direction `json:"direction"`
	File      string    `json:"file"`
	Subject   string    `json:"subject"`
	// A rule's change has an example call, with its verdict before and after.
	Tool    string        `json:"tool,omitempty"`
	Example string        `json:"example,omitempty"`
	Before  agent.Verdict `json:"before,omitempty"`
	After   agent.Verdict `json:"after,omitempty"`
	// Detail describes any other change.
	Detail string     `json:"detail,omitempty"`
	Tier   *tier.Tier `json:"tier,omitempty"`

	Span finding.Span `json:"-"`
}

// Call returns the example as a finding shows it.
func (c Change) Call() string { return agent.Call{Tool: c.Tool, Input: c.Example}.Example() }

// Between compares two inventories of the same paths. Wider changes come first, the worst leading.
func Between(before, after []*agent.File) ([]Change, error) {
	earlier := make(map[string]*agent.File, len(before))
	for _, file := range before {
		earlier[file.Path] = file
	}
	changes := []Change{}
	for _, file := range after {
		old := cmp.Or(earlier[file.Path], &agent.File{})
		if file.Policy != nil && old.Policy != nil {
			found, err := file.Policy.Changes(old.Policy)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", file.Path, err)
			}
			for _, change := range found {
				if !change.Wider() || !file.GuardsMoot() {
					changes = append(changes, ruleChange(change))
				}
			}
		}
		changes = append(changes, itemChanges(old.Items, file)...)
	}
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(strings.Compare(string(b.Direction), string(a.Direction)), rank(b)-rank(a))
	})
	return changes, nil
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

func ruleChange(c agent.Change) Change {
	change := Change{
		Direction: Narrower, File: c.Span.File, Span: c.Span, Subject: secret.Mask(c.Subject),
		Tool: c.Example.Tool, Example: secret.Mask(c.Example.Input), Before: c.Before, After: c.After, Tier: &c.Tier,
	}
	if c.Wider() {
		change.Direction = Wider
	}
	return change
}
