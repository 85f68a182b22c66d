package report

import (
	"fmt"
	"io"
	"slices"

	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/engine/diff"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
)

const noChange = "No change to what agents may do."

// byDirection calls write for the changes of each direction that has any.
func byDirection(changes []diff.Change, write func(title string, direction diff.Direction, changes []diff.Change)) {
	for _, group := range []struct {
		title     string
		direction diff.Direction
	}{{"Newly allowed", diff.Wider}, {"Newly stopped", diff.Narrower}, {"Allowed scripts that changed", diff.Edited}} {
		if own := collect.Where(changes, func(c diff.Change) bool { return c.Direction == group.direction }); len(own) > 0 {
			write(group.title, group.direction, own)
		}
	}
}

// TierName returns a tier for a column: its number, "?" if it is unclassified, and "-" if there is none.
func TierName(t *tier.Tier) string {
	switch {
	case t == nil:
		return "-"
	case *t == tier.Unclassified:
		return "?"
	default:
		return fmt.Sprint(int(*t))
	}
}

// Reviewed says for a column whether an entry is approved.
func Reviewed(entry engine.ListEntry) string {
	switch {
	case !entry.Reviewed:
		return "no"
	case entry.Inherited:
		return "inherited"
	}
	return "yes"
}

// causeOf says so where a guard is gone, which would otherwise read as a new allow rule. subject is the change's, as it is shown.
func causeOf(change diff.Change, subject string) string {
	if change.Removed == 0 {
		return subject
	}
	return fmt.Sprintf("%s %s is gone", change.Removed, subject)
}

// ChangesText writes a diff for a terminal.
func ChangesText(w io.Writer, changes []diff.Change, options Options) {
	if len(changes) == 0 {
		fmt.Fprintln(w, noChange)
	}
	byDirection(changes, func(title string, direction diff.Direction, changes []diff.Change) {
		mark := options.paint(green, "-")
		switch direction {
		case diff.Wider:
			mark = options.paint(red, "+")
		case diff.Edited:
			mark = "~"
		}
		fmt.Fprintf(w, "%s:\n", options.paint(bold, title))
		for _, c := range changes {
			place := c.File
			if c.Tier != nil {
				place += ", tier " + TierName(c.Tier)
			}
			fmt.Fprintf(w, "  %s %s\n", mark, escape.Terminal(causeOf(c, c.Subject)+"  ("+place+")"))
			if c.Detail != "" {
				fmt.Fprintln(w, "     ", escape.Terminal(c.Detail))
			} else {
				fmt.Fprintf(w, "      %s -> %s: %s\n", c.Before, c.After, escape.Terminal(c.Call()))
			}
			for _, key := range c.Keys {
				fmt.Fprintln(w, "     ", escape.Terminal(key.String()))
			}
		}
	})
}

// ChangesMarkdown writes a diff as tables.
func ChangesMarkdown(w io.Writer, changes []diff.Change) {
	var p page
	p.changes(changes, markdownLimit)
	fmt.Fprint(w, p.String())
}

func (p *page) changes(changes []diff.Change, limit int) {
	if len(changes) == 0 {
		p.WriteString(noChange + "\n\n")
	}
	byDirection(changes, func(title string, _ diff.Direction, changes []diff.Change) {
		fmt.Fprintf(p, "### %s\n\n", title)
		p.table(limit, []string{"Tier", "Cause", "Effect", "File"}, len(changes), func(i int) []string {
			c := changes[i]
			effect := prose(c.Detail)
			if c.Detail == "" {
				effect = fmt.Sprintf("%s was %s, is now **%s**", code(c.Call()), c.Before, c.After)
			}
			for _, key := range c.Keys {
				effect += "<br>" + code(key.String())
			}
			return []string{TierName(c.Tier), causeOf(c, code(c.Subject)), effect, code(c.File)}
		})
	})
}

// Changes is a diff as JSON.
type Changes struct {
	Version int           `json:"version"`
	Widened bool          `json:"widened"`
	Changes []diff.Change `json:"changes"`
	Scripts []diff.Change `json:"scripts,omitempty"`
}

// ChangesOf returns a diff for programs.
func ChangesOf(all []diff.Change) Changes {
	changes, scripts := splitScripts(all)
	return Changes{JSONVersion, diff.Widens(changes), changes, scripts}
}

// splitScripts keeps the edited scripts out of "changes", whose readers expect one of two directions.
func splitScripts(all []diff.Change) (changes, scripts []diff.Change) {
	isScript := func(change diff.Change) bool { return change.Direction == diff.Edited }
	return slices.DeleteFunc(slices.Clone(all), isScript), collect.Where(all, isScript)
}
