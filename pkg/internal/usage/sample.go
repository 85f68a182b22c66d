package usage

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

const (
	// variants is how many calls of each outline are kept, so that narrowing a rule rarely calls for a new sample.
	variants     = 3
	mostOutlines = 2000
	// longestHeld is the longest command that is kept unreduced until the end.
	longestHeld = 1024
)

// Sample picks, from any number of calls, a few that give an Audit the same
// findings. It keeps the shortest for each fact, so their order does not matter.
type Sample struct {
	examiner        *examiner
	facts, outlines map[string][]candidate
	// causes counts the kinds of destructive command, which an Audit also limits.
	causes map[string]bool
	full   bool
}

type candidate struct {
	agent.Call
	project string
	// size is that of the input as it was logged.
	size int
}

func compareCandidates(a, b candidate) int {
	if a.size != b.size {
		return a.size - b.size
	}
	return cmp.Or(strings.Compare(a.Input, b.Input), strings.Compare(a.Tool, b.Tool), strings.Compare(a.project, b.project))
}

// NewSample returns an empty Sample for the settings among files.
func NewSample(files []*agent.File, catalogue *tier.Catalogue) *Sample {
	x := newExaminer(files, catalogue)
	x.outlines = true
	return &Sample{examiner: x, facts: map[string][]candidate{}, outlines: map[string][]candidate{}, causes: map[string]bool{}}
}

// Add considers a call.
func (s *Sample) Add(call *Call) {
	judged, seen := s.examiner.see(call)
	if seen == nil || len(s.causes) > mostCauses {
		return
	}
	for _, c := range seen.causes {
		s.causes[c.key+c.subject] = true
	}
	offered := candidate{judged, call.Project, len(judged.Input)}
	for _, fact := range seen.facts() {
		s.facts[fact] = s.keep(s.facts[fact], &offered, 1)
	}
	for _, outline := range seen.outline {
		if kept, known := s.outlines[outline]; known || len(s.outlines) < mostOutlines {
			s.outlines[outline] = s.keep(kept, &offered, variants)
		} else {
			s.full = true
		}
	}
}

// keep returns the first most of kept and offered.
func (s *Sample) keep(kept []candidate, offered *candidate, most int) []candidate {
	if len(kept) == most && offered.size > kept[most-1].size {
		return kept
	}
	if offered.size > longestHeld && len(offered.Input) == offered.size {
		offered.Input = s.examiner.reduce(offered.Call, offered.project)
	}
	if at, found := slices.BinarySearchFunc(kept, *offered, compareCandidates); !found && at < most {
		kept = slices.Insert(kept, at, *offered)
	}
	return kept[:min(len(kept), most)]
}

// Sampled is a finished sample.
type Sampled struct {
	// Log is a sorted hook log. Each input was masked before it was quoted.
	Log string `secret:"masked"`
	// Remarks say what was left out.
	Remarks []string
}

// Result returns the sample of the calls that reader gave to Add. With an error it has only Remarks.
func (s *Sample) Result(reader *Reader) (Sampled, error) {
	var result Sampled
	if reader.Skipped > 0 {
		result.Remarks = []string{fmt.Sprint("unusable lines skipped: ", reader.Skipped)}
	}
	result.Remarks = append(result.Remarks, reader.Remarks()...)
	if s.full {
		result.Remarks = append(result.Remarks, fmt.Sprintf("after the first %d kinds of call, only those that a finding depends on were kept", mostOutlines))
	}
	if len(s.causes) > mostCauses {
		return result, fmt.Errorf("the log exceeds the limit of %d kinds of tier-4 command", mostCauses)
	}
	kept := slices.AppendSeq(slices.Collect(maps.Values(s.facts)), maps.Values(s.outlines))
	lines := map[string]bool{}
	for _, c := range collect.Unique(slices.Concat(kept...)) {
		summary := summaryOf(mainField(c.Tool), s.examiner.reduce(c.Call, c.project))
		lines[hookLine{time: time.Unix(0, 0), tool: secret.Mask(c.Tool), summary: summary}.String()] = true
	}
	if len(lines) == 0 {
		return result, errors.New("no tool call is left to sample")
	}
	result.Log = strings.Join(slices.Sorted(maps.Keys(lines)), "")
	return result, nil
}
