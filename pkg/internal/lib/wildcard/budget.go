package wildcard

import "errors"

// ErrBudget means that an analysis gave up. Callers must fail closed.
var ErrBudget = errors.New("analysis exceeds the limit of its work budget")

// Budget bounds the work of an analysis in steps, not time, so that results are repeatable.
// Once it is used up, searches find nothing more, and what was found must be thrown away.
type Budget struct{ left int }

// NewBudget returns enough for any real file of the largest size allowed, and a few seconds of work at most.
func NewBudget() *Budget { return &Budget{left: 50_000_000} }

// Spend takes steps from the budget, and reports whether it lasts.
func (b *Budget) Spend(steps int) bool {
	b.left -= steps
	return b.Lasts()
}

// Lasts reports whether the work may go on.
func (b *Budget) Lasts() bool { return b.left >= 0 }

// Witness is the package's Witness for a caller that ends with Answer.
func (b *Budget) Witness(all, none []Pattern) (string, bool) {
	witness, found, _ := Witness(all, none, b)
	return witness, found
}

// Answer returns what was found, unless the budget ran out on the way to it.
func Answer[T any](b *Budget, found T) (none T, _ error) {
	if !b.Lasts() {
		return none, ErrBudget
	}
	return found, nil
}
