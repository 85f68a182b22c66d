package usage

import (
	"hash/maphash"
	"maps"
	"slices"
	"strings"
)

const (
	// exactCalls distinct calls are each judged on their own. Later ones may take the outcome of their shape.
	exactCalls = 5000
	// A log gets baseTrials trials of what shapes leave out, and one more for every entriesPerTrial calls.
	baseTrials, entriesPerTrial = 10_000, 200
	mostTried                   = 200_000
)

// reuse spares judging a call whose outcome is known. A shape is not taken on
// trust: a word that it leaves out is tried on a real call first, and once two
// calls of one shape come out differently, each call of that shape is judged.
type reuse struct {
	byText memo[*outcome]
	// byShape holds nil for a shape whose calls differ.
	byShape memo[*outcome]
	shapes  *shaper
	// tried holds the details that have been seen with each kind of outcome.
	tried map[uint64]struct{}
	// untried counts the calls that took an outcome without the trial that they were due.
	judged, trials, untried int
	key                     []byte
}

func (a *Analysis) outcome(call *Call) *outcome {
	input := keyInput(call)
	if a.shapes == nil {
		return a.byItsText(call, input)
	}
	like, known := a.byShape.get(a.shapeKey(call, input))
	switch {
	case !known:
	case like == nil:
		return a.byItsText(call, input)
	case a.allTried(like):
		return like
	case a.trials >= baseTrials+a.entries/entriesPerTrial:
		a.untried++
		return like
	default:
		a.trials++
	}
	result := a.judge(call)
	a.judged++
	a.learn(result.rows)
	// What was learnt may have given the call a shape of its own.
	key := a.shapeKey(call, input)
	if like, known = a.byShape.get(key); known && (like == nil || like.kind != result.kind) {
		a.byShape.put(key, nil, 0)
		return result
	}
	a.byShape.put(key, result, result.size())
	if len(a.tried) > mostTried {
		clear(a.tried)
	}
	for _, detail := range a.shapes.details {
		a.tried[result.kind^detail] = struct{}{}
	}
	return result
}

func (r *reuse) allTried(like *outcome) bool {
	for _, detail := range r.shapes.details {
		if _, tried := r.tried[like.kind^detail]; !tried {
			return false
		}
	}
	return true
}

func (a *Analysis) byItsText(call *Call, input string) *outcome {
	key := append(a.startKey(call), input...)
	if result, found := a.byText.get(key); found {
		return result
	}
	result := a.judge(call)
	a.byText.put(key, result, result.size())
	if a.judged++; a.judged == exactCalls {
		a.shapes, a.tried = newShaper(a.rules, a.own), map[uint64]struct{}{}
		a.learn(slices.Collect(maps.Values(a.patterns.rows)))
	}
	return result
}

// keyInput returns the input without what cannot change the outcome.
func keyInput(call *Call) string {
	input := call.Input
	if !isShell(call.Tool) {
		portable, _ := call.portable()
		input = portable.Input
	}
	if call.Project != "" {
		return strings.ReplaceAll(input, call.Project, "/\x01")
	}
	return input
}

// startKey returns the start of a call's keys. A key is valid until the next is made.
func (r *reuse) startKey(call *Call) []byte {
	if r.key = append(append(r.key[:0], call.Tool...), 0); call.Truncated {
		r.key = append(r.key, 0)
	}
	return r.key
}

func (r *reuse) shapeKey(call *Call, input string) []byte {
	r.shapes.details = r.shapes.details[:0]
	r.key = r.shapes.append(r.startKey(call), input)
	return r.key
}

// learn keeps calls of other patterns from having the same shape as those of these rows.
func (r *reuse) learn(rows []*row) {
	for _, found := range rows {
		r.shapes.learn(found.pattern)
	}
}

func (o *outcome) size() int { return 56 + 8*len(o.rows) }

// identify sets kind, which is the same for outcomes that add to the same rows.
func (o *outcome) identify(seed maphash.Seed) {
	var hash maphash.Hash
	hash.SetSeed(seed)
	maphash.WriteComparable(&hash, o.asks)
	maphash.WriteComparable(&hash, o.prompt != nil)
	for _, r := range o.rows {
		maphash.WriteComparable(&hash, r)
	}
	o.kind = hash.Sum64()
}
