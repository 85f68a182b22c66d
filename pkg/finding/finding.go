// Package finding holds what the gate reports, independent of any output format.
package finding

import "fmt"

// Severity says how much a finding matters. Later values are worse.
type Severity int

// The severities. Only errors fail the gate by default.
const (
	Notice Severity = iota + 1
	Warning
	Error
)

var severityNames = map[Severity]string{Notice: "notice", Warning: "warning", Error: "error"}

func (s Severity) String() string { return severityNames[s] }

// MarshalText writes the severity's name.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads "notice", "warning" or "error".
func (s *Severity) UnmarshalText(text []byte) error {
	for severity, name := range severityNames {
		if name == string(text) {
			*s = severity
			return nil
		}
	}
	return fmt.Errorf("unknown severity %q: use notice, warning or error", text)
}

// Span is a range of a file. Lines and columns start at 1, columns count
// Unicode code points, and EndColumn is one past the last character.
type Span struct {
	// File is relative to the repository root and uses forward slashes.
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"end_line"`
	EndColumn int    `json:"end_column"`
}

// Finding is one result of one check. Secrets are masked in every field, but
// the text comes from an untrusted repository: escape it for its destination.
type Finding struct {
	// Check names the check, such as "unreviewed-grant".
	Check    string   `json:"check"`
	Severity Severity `json:"severity"`
	Span
	// Subject is a rule as its file spells it, or a stable name for another grant.
	Subject string `json:"subject"`
	Message string `json:"message"`
	// Tier runs from 1 (read only) to 4 (destructive); 0 is unclassified, and nil means that no tier applies.
	Tier *int `json:"tier,omitempty"`
	// Example is a concrete call that proves the finding.
	Example string `json:"example,omitempty"`
	// Notes add context, a sentence each.
	Notes []string `json:"notes,omitempty"`
	// Fix says what to do.
	Fix string `json:"fix,omitempty"`
	// Deny lists the deny rules that belong in the file.
	Deny []string `json:"deny,omitempty"`
	// Ask lists the ask rules that belong beside them, for spellings that no deny rule can single out.
	Ask []string `json:"ask,omitempty"`
	// Cause is the same for findings that one decision or one edit settles.
	Cause string `json:"cause,omitempty"`
	// Inherited marks a warning or notice that the base revision had too.
	Inherited bool `json:"inherited,omitempty"`
}
