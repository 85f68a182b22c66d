package fleet

import (
	"cmp"
	_ "embed"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
	"github.com/permgate/permgate/pkg/internal/output/page"
)

const soonDays = 30

// groups lists repositories by something that they share, and a detail of it.
type groups map[[2]string][]string

func (g groups) add(repository, what, detail string) {
	key := [2]string{strings.Clone(what), strings.Clone(detail)} // they may be parts of a whole file
	if names := g[key]; len(names) == 0 || names[len(names)-1] != repository {
		g[key] = append(names, repository)
	}
}

// table puts the largest group first. header names the parts of their keys that it shows.
func (g groups) table(title string, header ...string) table {
	keys := slices.SortedFunc(maps.Keys(g), func(a, b [2]string) int { return cmp.Or(len(g[b])-len(g[a]), slices.Compare(a[:], b[:])) })
	return table{title, append(slices.Clip(header), "Count", "Repositories"), collect.Map(keys, func(key [2]string) []string {
		return append(slices.Clone(key[:len(header)]), strconv.Itoa(len(g[key])), strings.Join(g[key], ", "))
	})}
}

type table struct {
	title  string
	header []string
	rows   [][]string
}

// summary keeps of each repository only what its tables show.
type summary struct {
	show func(headline string, tables []table)
	// soon is the last day that counts as soon.
	soon                  string
	repositories, ending  [][]string
	adopted, failing      int
	destructive, byPolicy groups
	uses                  map[agent.OriginKind]groups
}

func newSummary(now time.Time, show func(string, []table)) *summary {
	return &summary{
		show: show, soon: now.UTC().AddDate(0, 0, soonDays).Format(time.DateOnly),
		destructive: groups{}, byPolicy: groups{}, uses: map[agent.OriginKind]groups{agent.Servers: {}, agent.Marketplaces: {}},
	}
}

func (s *summary) Add(m engine.Member) error {
	counts := map[finding.Severity]int{}
	for _, found := range collect.UniqueBy(m.Findings, func(found engine.MemberFinding) string { return found.Cause }) {
		counts[found.Severity]++
	}
	for _, found := range collect.Where(m.Findings, func(found engine.MemberFinding) bool { return found.Policy && found.Severity > finding.Notice }) {
		s.byPolicy.add(m.Name, found.Subject, found.Severity.String()+": "+found.Check)
	}
	for _, entry := range m.Entries {
		if entry.Tier != nil && *entry.Tier == tier.Destructive {
			s.destructive.add(m.Name, entry.Subject, entry.Agent)
		}
		for _, use := range collect.Where(entry.Uses, func(use engine.Use) bool { return s.uses[use.Kind] != nil }) {
			s.uses[use.Kind].add(m.Name, use.Name, "")
		}
		if entry.Expires != "" && entry.Expires <= s.soon {
			s.ending = append(s.ending, []string{entry.Expires, "approval", m.Name, entry.Subject, entry.Reason})
		}
	}
	if m.Adopted {
		s.adopted++
	}
	if !m.Passed {
		s.failing++
	}
	s.repositories = append(s.repositories, []string{m.Name, adoption(m), status(m), strconv.Itoa(counts[finding.Error]), strconv.Itoa(counts[finding.Warning]), m.Error})
	return nil
}

func (s *summary) Finish(exceptions []engine.Exception) error {
	var unused [][]string
	for _, e := range exceptions {
		if e.Expires <= s.soon {
			s.ending = append(s.ending, []string{e.Expires, "exception", e.Repository, e.Subject, e.Reason})
		}
		if !e.Used {
			unused = append(unused, []string{e.Repository, e.Subject, e.Expires, e.Reason})
		}
	}
	slices.SortStableFunc(s.ending, func(a, b []string) int { return strings.Compare(a[0], b[0]) })
	tables := []table{
		{"Repositories", []string{"Repository", "Gate", "Result", "Errors", "Warnings", "Problem"}, s.repositories},
		s.byPolicy.table("What the policy breaks", "Subject", "Finding"),
		s.destructive.table("Tier-4 grants", "Grant", "Agent"),
		s.uses[agent.Servers].table("MCP servers", "Runs"),
		s.uses[agent.Marketplaces].table("Marketplaces", "Source"),
		{fmt.Sprintf("Ended, or ending within %d days", soonDays), []string{"Last day", "Kind", "Repository", "Subject", "Reason"}, s.ending},
		{"Exceptions that match nothing", []string{"Repository", "Subject", "Last day", "Reason"}, unused},
	}
	headline := fmt.Sprintf("Repositories: %d. With the gate: %d. Not passing: %d.", len(s.repositories), s.adopted, s.failing)
	s.show(headline, collect.Where(tables, func(t table) bool { return len(t.rows) > 0 }))
	return nil
}

// Text returns a Writer for a terminal.
func Text(w io.Writer, now time.Time) Writer {
	return newSummary(now, func(headline string, tables []table) {
		fmt.Fprintln(w, headline)
		for _, t := range tables {
			fmt.Fprintf(w, "\n%s\n", t.title)
			columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
			for _, row := range append([][]string{collect.Map(t.header, strings.ToUpper)}, t.rows...) {
				cells := collect.Map(row, func(cell string) string { return escape.Terminal(phrase.Clip(cell, 90)) })
				fmt.Fprintln(columns, " ", strings.Join(cells, "\t"))
			}
			_ = columns.Flush() // the caller's writer keeps its error
		}
	})
}

var (
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// HTML returns a Writer for one page that needs no network.
func HTML(w io.Writer, now time.Time) Writer {
	return newSummary(now, func(headline string, tables []table) {
		page.Frame{Title: "What agents may do", Style: pageStyle, Script: pageScript}.Write(w, func() {
			fmt.Fprintf(w, `<h1>What agents may do</h1><p>%s</p><label>Filter <input type="search" id="filter"></label>`+"\n", headline)
			for _, t := range tables {
				fmt.Fprintf(w, `<section><h2>%s <small></small></h2><div tabindex="0"><table><thead><tr>`, t.title)
				for _, name := range t.header {
					fmt.Fprintf(w, `<th><button type="button">%s</button></th>`, name)
				}
				fmt.Fprint(w, "</tr></thead><tbody>\n")
				for _, row := range t.rows {
					fmt.Fprintf(w, "<tr><td>%s</td></tr>\n", strings.Join(collect.Map(row, page.Text), "</td><td>"))
				}
				fmt.Fprint(w, "</tbody></table></div></section>\n")
			}
		})
	})
}
