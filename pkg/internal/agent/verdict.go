package agent

import (
	"fmt"
	"slices"

	"github.com/permgate/permgate/pkg/internal/code/tier"
)

// Verdict is what a client does with one call. Later values are stricter.
type Verdict int

// The verdicts.
const (
	Allow Verdict = iota + 1
	Ask
	Deny
)

var verdictNames = [...]string{Allow: "allow", Ask: "ask", Deny: "deny"}

func (v Verdict) String() string { return verdictNames[v] }

// MarshalText writes the verdict's name.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads "allow", "ask" or "deny".
func (v *Verdict) UnmarshalText(text []byte) error {
	named := Verdict(slices.Index(verdictNames[:], string(text)))
	if named < Allow {
		return fmt.Errorf("unknown action %q: use allow, ask or deny", text)
	}
	*v = named
	return nil
}

// Decision is a verdict with its grounds.
type Decision struct {
	Verdict Verdict
	Tier    tier.Tier
	// Parts has one entry for each command of a chain, or one for the whole call.
	Parts []Part
}

// Part is the verdict on one piece of a call.
type Part struct {
	Text    string
	Verdict Verdict
	Tier    tier.Tier
	// Rule decided the part. Where none did, it is nil and Reason says what did.
	Rule   *Rule
	Reason string
	// Matches lists every rule that matches, deciding or not, in file order.
	Matches []Rule
}
