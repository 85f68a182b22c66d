// Package fleet writes a report on many repositories, taking them one at a time.
package fleet

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
	"github.com/permgate/permgate/pkg/internal/output/report"
)

// Writer is a report in one format.
type Writer interface {
	Add(member engine.Member) error
	// Finish ends the report.
	Finish(exceptions []engine.Exception) error
}

// JSON returns a Writer for programs, and for merging.
func JSON(w io.Writer) Writer { return &jsonWriter{w: w} }

type jsonWriter struct {
	w       io.Writer
	started bool
}

var jsonOpening = fmt.Sprintf(`{"version": %d, "repositories": [`+"\n", report.JSONVersion)

func (j *jsonWriter) Add(member engine.Member) error {
	lead := ",\n"
	if !j.started {
		lead, j.started = jsonOpening, true
	}
	var encoded bytes.Buffer
	if err := escape.WriteJSON(&encoded, member); err != nil {
		return err
	}
	_, err := fmt.Fprintf(j.w, "%s%s", lead, bytes.TrimSpace(encoded.Bytes()))
	return err
}

func (j *jsonWriter) Finish(exceptions []engine.Exception) error {
	if !j.started {
		fmt.Fprint(j.w, jsonOpening)
	}
	fmt.Fprint(j.w, "\n"+`], "exceptions": `)
	if err := escape.WriteJSON(j.w, append([]engine.Exception{}, exceptions...)); err != nil {
		return err
	}
	_, err := fmt.Fprintln(j.w, "}")
	return err
}

// CSV returns a Writer with a row for each repository, finding, entry and exception.
func CSV(w io.Writer) Writer {
	c := csvWriter{csv.NewWriter(w)}
	c.row("repository", "record", "kind", "status", "subject", "tier", "file", "line", "detail", "reason", "expires")
	return c
}

type csvWriter struct{ *csv.Writer }

// row keeps a spreadsheet from reading a cell as a formula. Finish reports any error.
func (c csvWriter) row(cells ...string) {
	_ = c.Write(collect.Map(cells, func(cell string) string {
		if cell = escape.Terminal(cell); strings.IndexAny(strings.TrimSpace(cell), "=+-@＝＋－＠") == 0 {
			return "'" + cell
		}
		return cell
	}))
}

func (c csvWriter) Add(m engine.Member) error {
	c.row(m.Name, "repository", adoption(m), status(m), "", "", "", "", m.Error, "", "")
	for _, found := range m.Findings {
		rated := ""
		if found.Tier != nil {
			rated = strconv.Itoa(*found.Tier)
		}
		c.row(m.Name, "finding", found.Check, found.Severity.String(), found.Subject, rated, found.File, strconv.Itoa(found.Line), found.Message, "", "")
	}
	for _, entry := range m.Entries {
		rated := strings.TrimPrefix(report.TierName(entry.Tier), "-")
		c.row(m.Name, "entry", entry.Kind, report.Reviewed(entry), entry.Subject, rated, entry.File, strconv.Itoa(entry.Line), entry.Run, entry.Reason, entry.Expires)
	}
	return c.Error()
}

func (c csvWriter) Finish(exceptions []engine.Exception) error {
	for _, e := range exceptions {
		c.row(e.Repository, "exception", e.Check, map[bool]string{true: "used", false: "matches nothing"}[e.Used], e.Subject, "", "", "", "", e.Reason, e.Expires)
	}
	c.Flush()
	return c.Error()
}

func adoption(m engine.Member) string {
	if m.Adopted {
		return "adopted"
	}
	return "not adopted"
}

func status(m engine.Member) string {
	switch {
	case m.Error != "":
		return "no verdict"
	case m.Passed:
		return "passed"
	}
	return "failed"
}
