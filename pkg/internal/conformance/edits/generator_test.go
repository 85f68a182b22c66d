package edits_test

import (
	"flag"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/internal/lib/collect"
)

var (
	seed     = flag.Uint64("seed", 1, "the generator's seed")
	count    = flag.Int("edits", 500, "how many edits to generate")
	casesOut = flag.String("cases", "", "where to write the generated cases")
)

// editsPerStart is how many edits share one recorded starting point.
const editsPerStart = 20

// family is one kind of project, with the edits that suit it.
type family struct {
	name string
	// start fills in a project that passes the gate, and returns the calls that probe it.
	start func(dice, *project) []call
	edits []edit
}

// edit makes one small change.
type edit struct {
	name  string
	apply func(dice, *project)
}

// families has one several times to give it more of the edits.
var families = []family{
	commands, guardedPaths, skillRules, harmlessValues, allowedPaths, skillHooks, hookShapes, twoFiles, skillExceptions, serverTools,
	twice(allowedPaths), guardedPaths, skillRules, hosts, twice(guardedPaths), twice(commands),
}

// generate returns each starting point followed by its edits, with no verdicts yet.
func generate(seed uint64, edits int) []recording {
	d := dice{rand.New(rand.NewPCG(seed, 0))}
	var cases []recording
	for turn := 0; edits > 0; turn++ {
		f, start := families[turn%len(families)], newProject()
		calls := f.start(d, start)
		first := len(cases)
		cases = append(cases, recording{Topic: startTopic + f.name, Files: start.files(), Calls: calls})
		for edits > 0 && len(cases) <= first+editsPerStart {
			e, edited := pick(d, f.edits...), start.clone()
			e.apply(d, edited)
			files := edited.files()
			if len(collect.Where(cases[first:], func(r recording) bool { return maps.Equal(r.Files, files) })) == 0 {
				cases = append(cases, recording{Topic: f.name + ": " + e.name, Files: files, Calls: calls})
				edits--
			}
		}
	}
	return cases
}

// probes reads calls that are written as "Tool input".
func probes(texts ...string) []call {
	return collect.Map(texts, func(text string) call {
		tool, input, _ := strings.Cut(text, " ")
		return call{Tool: tool, Input: input}
	})
}

// TestGenerate checks that a seed fixes the cases and that each starts from a passing gate. With -cases it writes them.
func TestGenerate(t *testing.T) {
	cases, again := generate(*seed, *count), generate(*seed, *count)
	for i, c := range cases {
		if !maps.Equal(c.Files, again[i].Files) {
			t.Fatalf("case %d differs between two runs with one seed", i+1)
		}
		if c.isStart() && !passes(t, c.Files, adopt(t, c.Files), "") {
			t.Errorf("the gate fails before any edit: %q", c.Files)
		}
	}
	if *casesOut != "" {
		writeLines(t, *casesOut, cases)
	}
}
