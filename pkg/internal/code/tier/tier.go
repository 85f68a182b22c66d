package tier

// Tier ranks harm from 1 to 4.
type Tier int

// The tiers. Unclassified is never treated as safe.
const (
	Unclassified Tier = iota
	ReadOnly
	Workspace
	Write
	Destructive
)

// Rank orders tiers by concern: unclassified sits between Write and Destructive.
func (t Tier) Rank() int {
	if t == Unclassified {
		return 2*int(Write) + 1
	}
	return 2 * int(t)
}

// Rating is a tier with its cause.
type Rating struct {
	Tier   Tier
	Reason string // a verb phrase, such as "runs a force push"
}
