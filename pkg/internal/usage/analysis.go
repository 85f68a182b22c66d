package usage

import (
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/parallel"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

const (
	// mostRows bounds each table. Tier 4 has room of its own, so that noise cannot crowd it out.
	mostRows, mostDestructiveRows = 10_000, 1000
	promptBytes                   = 4 << 20
	// mostQueued calls make a batch, which is enough work to be worth sharing out.
	mostQueued = 2048
)

// Workspace is the repository that logs are compared with.
type Workspace struct {
	Root      string
	Files     []*agent.File
	Catalogue *tier.Catalogue
	// Has reports whether the repository holds a file.
	Has func(path string) bool
}

// Analysis counts calls by the rule that would allow them. It judges the distinct
// calls of a batch on all cores, and then counts the batch in the order of the log.
type Analysis struct {
	judge

	entries, bashCommands, undated, prompts int
	first, last                             time.Time

	patterns, compounds table
	promptKinds         map[string]*promptKind
	promptBytes         int

	// outcomes spares judging a call again. key is scratch space for it.
	outcomes memo[*outcome]
	key      []byte

	batch      []queued
	batchBytes int
}

// queued is a call that is not yet counted. Only the first with its outcome is judged.
type queued struct {
	Call
	outcome *outcome
	isFirst bool
}

// outcome is what one call adds to the counts.
type outcome struct {
	rows   []*row
	asks   bool
	prompt *promptKind
}

// promptKind counts the prompts that the same rules would remove.
type promptKind struct {
	example agent.Call
	count   int
}

// NewAnalysis returns an empty Analysis.
func NewAnalysis(w Workspace) *Analysis {
	return &Analysis{
		judge:    judge{rootSettings(w.Files, w.Catalogue), w},
		patterns: table{rows: map[rowKey]*row{}}, compounds: table{rows: map[rowKey]*row{}},
		promptKinds: map[string]*promptKind{},
	}
}

// Add counts a call.
func (a *Analysis) Add(call *Call) {
	a.key = call.appendKey(a.key[:0])
	result, known := a.outcomes.get(a.key)
	if !known {
		result = &outcome{}
		a.outcomes.put(a.key, result, entryBytes)
	}
	a.batch = append(a.batch, queued{*call, result, !known})
	a.batchBytes += len(call.Input)
	if len(a.batch) == mostQueued || a.batchBytes >= batchBytes {
		a.countBatch()
	}
}

func (a *Analysis) countBatch() {
	judgements := make([]judgement, len(a.batch))
	var taken atomic.Int64
	parallel.Each(runtime.GOMAXPROCS(0), func(int) {
		for i := taken.Add(1) - 1; i < int64(len(a.batch)); i = taken.Add(1) - 1 {
			if next := &a.batch[i]; next.isFirst {
				judgements[i] = a.judgeCall(&next.Call)
			}
		}
	})
	for i := range a.batch {
		next := &a.batch[i]
		if next.isFirst {
			*next.outcome = a.place(&judgements[i])
		}
		a.count(&next.Call, next.outcome)
	}
	clear(a.batch)
	a.batch, a.batchBytes = a.batch[:0], 0
}

// place finds or makes the rows of a judgement.
func (a *Analysis) place(judged *judgement) outcome {
	result := outcome{asks: judged.asks}
	whole := true
	for _, seen := range judged.patterns {
		found := a.patterns.find(seen)
		if found == nil {
			whole = false
			continue
		}
		a.complete(found, seen.step)
		if !slices.Contains(result.rows, found) {
			result.rows = append(result.rows, found)
		}
	}
	if !whole {
		return result
	}
	if judged.compound != nil {
		if found := a.compounds.find(*judged.compound); found != nil {
			result.rows = append(result.rows, found)
		}
	}
	if judged.promptKey != "" {
		result.prompt = a.promptKind(judged.promptKey, judged.typed)
	}
	return result
}

// complete adds what a row needs only once, and what costs too much to find for each call.
func (a *Analysis) complete(r *row, command *step) {
	if command == nil {
		if r.tier == tier.Destructive {
			r.deny = []string{r.pattern}
		}
		return
	}
	r.fits = r.fits || a.fits(r.pattern, *command)
	if command.Tier == tier.Destructive && r.deny == nil {
		r.deny = append([]string{}, a.denies(command.tool, secret.Mask(command.source))...) // not nil, so they are sought once
	}
}

func (a *Analysis) count(call *Call, result *outcome) {
	for _, r := range result.rows {
		switch {
		case call.Refused && r.status != Denied:
			r.refused++
			if call.Repeat && r.count > 0 {
				r.count--
			}
		case !call.Repeat:
			r.count++
		}
	}
	if call.Repeat {
		return
	}
	a.entries++
	if call.Tool == "Bash" {
		a.bashCommands++
	}
	if result.asks {
		a.prompts++
	}
	if result.prompt != nil {
		result.prompt.count++
	}
	switch {
	case call.Time.IsZero():
		a.undated++
	case a.first.IsZero():
		a.first, a.last = call.Time, call.Time
	case call.Time.After(a.last):
		a.last = call.Time
	case call.Time.Before(a.first):
		a.first = call.Time
	}
}

func (a *Analysis) promptKind(key string, example agent.Call) *promptKind {
	kind := a.promptKinds[key]
	if kind == nil && a.promptBytes < promptBytes {
		kind = &promptKind{example: example}
		a.promptKinds[key] = kind
		a.promptBytes += len(key) + len(example.Input) + 2*entryBytes
	}
	return kind
}
