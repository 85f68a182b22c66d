package wildcard

import "errors"

// ErrBudget means that an analysis gave up. Callers must fail closed.
var ErrBudget = errors.New("analysis exceeds the limit of its work budget")

// Budget bounds the work of an analysis in steps, not time, so that results are repeatable.
type Budget struct{ left int }

// NewBudget returns enough for any real file of the largest size allowed, and a few seconds of work at most.
func NewBudget() *Budget { return &Budget{left: 50_000_000} }

// Spend takes steps from the budget, and returns ErrBudget once it is used up.
func (b *Budget) Spend(steps int) error {
	if b.left -= steps; b.left < 0 {
		return ErrBudget
	}
	return nil
}
