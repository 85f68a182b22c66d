package git

import (
	"context"
	"fmt"
	"io"
	"strings"
)

// Conversion is what attributes make every checkout do to a file.
type Conversion struct {
	// CRLF turns line feeds into CRLF. With OnlyPlainText, a file that is binary or has a CR stays as it is.
	CRLF, OnlyPlainText bool
	// Rewrites is true for working-tree-encoding and ident.
	Rewrites bool
}

// Attributes answers from the .gitattributes files that it is given, and runs no filter.
type Attributes struct {
	scratch scratch
	session *session
}

var converting = []string{"text", "crlf", "eol", "ident", "working-tree-encoding"}

// MayConvert reports whether a .gitattributes file names anything that a Conversion holds.
func MayConvert(content []byte) bool {
	text := string(content)
	return strings.Contains(text, "eol=crlf") || strings.Contains(text, "ident") || strings.Contains(text, "working-tree-encoding")
}

// NewAttributes starts git. Close the result.
func NewAttributes(ctx context.Context) (*Attributes, error) {
	scratch, err := newScratch(ctx)
	if err != nil {
		return nil, err
	}
	session, err := start(scratch.command(append([]string{"check-attr", "-z", "--stdin"}, converting...)...))
	if err != nil {
		scratch.remove()
		return nil, fmt.Errorf("git check-attr: %w", err)
	}
	return &Attributes{scratch, session}, nil
}

// Close stops git.
func (a *Attributes) Close() {
	a.session.stop()
	a.scratch.remove()
}

// Add gives .gitattributes files by path and content. Add each before asking about a path below it.
func (a *Attributes) Add(files map[string][]byte) error { return a.scratch.write(files) }

// Of returns the conversion for a path.
func (a *Attributes) Of(path string) (Conversion, error) {
	if _, err := io.WriteString(a.session.requests, "./"+path+"\x00"); err != nil {
		return Conversion{}, fmt.Errorf("git check-attr: %w", err)
	}
	values := map[string]string{}
	for _, attribute := range converting {
		for range 3 { // the path, the attribute and last its value
			field, err := a.session.replies.ReadString(0)
			if err != nil {
				return Conversion{}, fmt.Errorf("git check-attr: %w", err)
			}
			values[attribute] = strings.TrimSuffix(field, "\x00")
		}
	}
	text := values["text"]
	if text != "set" && text != "unset" && text != "auto" && text != "input" {
		text = values["crlf"] // its older name
	}
	encoding := values["working-tree-encoding"]
	return Conversion{
		CRLF:          values["eol"] == "crlf" && text != "unset",
		OnlyPlainText: text == "auto",
		Rewrites:      values["ident"] == "set" || encoding != "unspecified" && encoding != "unset",
	}, nil
}

// CheckOut returns what a checkout writes at path for a blob's content.
func (a *Attributes) CheckOut(path string, content []byte) ([]byte, error) {
	id, err := a.scratch.output(string(content), "hash-object", "-w", "--no-filters", "--stdin")
	if err != nil {
		return nil, err
	}
	output, err := a.scratch.output("", "cat-file", "--filters", "--path="+path, strings.TrimSpace(id))
	return []byte(output), err
}

// CommitsAsLF reports whether git would take the CRLF out of a file in the work tree when it is committed.
func (r Repo) CommitsAsLF(path string) (bool, error) {
	output, err := r.output("ls-files", "-z", "--eol", "--cached", "--others", "--", ":(literal)"+path)
	head, _, _ := strings.Cut(output, "\t") // such as: i/lf w/crlf attr/text=auto eol=lf
	switch {
	case err != nil, strings.Contains(head, "i/crlf"), strings.Contains(head, "i/mixed"), strings.Contains(head, "-text"):
		return false, err
	case strings.Contains(head, "attr/text"):
		return true, nil
	}
	setting, _ := r.output("config", "--type=bool-or-str", "core.autocrlf") // by default it is off
	return setting == "true\n" || setting == "input\n", nil
}
