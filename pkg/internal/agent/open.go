package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/files/snapshot"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/format"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// Load returns the content of file.Path. Where there is none it records why:
// the file is Absent, Broken, or a link or submodule that goes to review.
func (s Source) Load(file *File) (data []byte, ok bool) {
	data, err := s.Files.Read(file.Path)
	var opaque *snapshot.OpaqueError
	switch {
	case err == nil:
		return data, true
	case errors.As(err, &opaque) && strings.HasPrefix(file.Path, opaque.Path+"/"):
		file.Absent = true // the folder above it goes to review
	case errors.As(err, &opaque):
		file.ReviewWhole(digest.Opaque(opaque), "may grant anything and cannot be read, because "+opaque.Error())
	case s.Files.IsFolder(file.Path):
		file.Reject(errors.New("it is a folder, or a symbolic link that loops or exceeds the limit on linked files"), "")
	case errors.Is(err, fs.ErrNotExist):
		file.Absent = true
	default:
		file.Reject(err, "")
	}
	return nil, false
}

// LoadJSON is Load for a file that holds a JSON object. It sets file.Document,
// and returns the root or nil. consequence says what the client does with a
// file that it cannot parse. A repeated key is a problem, but reading goes on.
func (s Source) LoadJSON(file *File, dialect document.Dialect, consequence string) *document.Node {
	parse := func(path string, data []byte) (*document.Document, error) {
		return document.ParseJSON(path, data, dialect)
	}
	return s.LoadWith(file, parse, consequence)
}

// LoadWith is LoadJSON for the format that parse reads.
func (s Source) LoadWith(file *File, parse func(string, []byte) (*document.Document, error), consequence string) *document.Node {
	data, ok := s.Load(file)
	if !ok {
		return nil
	}
	doc, err := parse(file.Path, data)
	if err == nil && doc.Root.Kind != document.Object {
		err = &document.Error{Span: doc.Root.Span, Message: fmt.Sprintf("the file holds %s, not an object", doc.Root.Kind)}
	}
	if err != nil {
		file.Reject(err, consequence)
		return nil
	}
	file.Adopt(doc)
	return doc.Root
}

// Adopt sets the file's Document and reports its repeated keys.
func (f *File) Adopt(doc *document.Document) {
	f.Document = doc.Keep()
	f.ReportRepeated(doc.Repeated)
}

// ReportRepeated adds a problem for each key that a document repeats.
func (f *File) ReportRepeated(keys []*document.Node) {
	const most = 200
	for _, key := range keys[:min(len(keys), most)] {
		f.Problems = append(f.Problems, Problem{
			Kind: Invalid, Span: key.Span, Subject: key.Text,
			Message: fmt.Sprintf("key %q is repeated; the client keeps only the last value, and a reviewer may read the first", key.Text),
			Fix:     "merge the two into one key",
		})
	}
}

// Reject marks the file Broken for err, which is placed if it is a *document.Error.
func (f *File) Reject(err error, consequence string) {
	span, message := document.Start(f.Path), "cannot be read: "+err.Error()
	located, isLocated := errors.AsType[*document.Error](err)
	if isLocated {
		span, message = located.Span, located.Message
	}
	if consequence != "" && (!isLocated || !located.Limit) {
		message += "; " + consequence
	}
	f.Broken = true
	f.Problems = append(f.Problems, Problem{Kind: Invalid, Span: span, Subject: f.Path, Message: message, Fix: "correct the file"})
}

// ReportSecrets adds a problem for each value below root that holds a credential.
func (f *File) ReportSecrets(root *document.Node) { f.ReportSecretsSince(0, root) }

// ReportSecretsSince is ReportSecrets for a place that earlier manifest versions did not search.
func (f *File) ReportSecretsSince(since format.Version, root *document.Node) {
	for _, leak := range secret.FirstInEach(root) {
		problem := LeakProblem(leak)
		problem.Since = max(problem.Since, since)
		f.Problems = append(f.Problems, problem)
	}
}

// LeakProblem is SecretProblem for a value of a document.
func LeakProblem(leak secret.Leak) Problem {
	problem := SecretProblem(leak.Name, leak.Node.Span)
	if leak.Nested {
		problem.Since = format.V2
	}
	return problem
}

// SecretProblem reports a credential by its name.
func SecretProblem(name string, span finding.Span) Problem {
	return Problem{
		Kind: PlaintextSecret, Span: span, Subject: name,
		Message: "a credential (" + name + ") is written in plain text",
		Fix:     "refer to an environment variable instead, and revoke it if the file was pushed or shared",
	}
}

// Defect returns the file's first Invalid problem as an error, or nil.
func (f *File) Defect() error {
	for _, problem := range f.Problems {
		if problem.Kind == Invalid {
			return &document.Error{Span: problem.Span, Message: problem.Message}
		}
	}
	return nil
}
