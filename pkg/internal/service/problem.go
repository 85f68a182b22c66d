package service

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/escape"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// problem is why a request has no answer, in the form of RFC 9457.
type problem struct {
	Status int    `json:"status"`
	Title  string `json:"title"`
	Detail string `json:"detail" jsonschema:"The cause, after its place if it has one."`
	File   string `json:"file,omitempty" jsonschema:"The text that is bad: request for the body itself, or else a file's name, config, before or after."`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

const problemType = "application/problem+json"

func (p *problem) Error() string { return p.Detail }

func refusal(status int, format string, args ...any) *problem {
	return &problem{Status: status, Title: http.StatusText(status), Detail: secret.Mask(fmt.Sprintf(format, args...))}
}

// problemOf blames the request for any error that is not a refusal, as an operation has no other input.
func problemOf(err error) *problem {
	if refused, found := errors.AsType[*problem](err); found {
		return refused
	}
	located, found := errors.AsType[*document.Error](err)
	if !found {
		return refusal(http.StatusUnprocessableEntity, "%v", err)
	}
	status := http.StatusUnprocessableEntity
	if located.Span.File == requestName {
		status = http.StatusBadRequest
	}
	p := refusal(status, "%v", err)
	p.File, p.Line, p.Column = secret.Mask(located.Span.File), located.Span.Line, located.Span.Column
	return p
}

func refuse(w http.ResponseWriter, err error) {
	p := problemOf(err)
	if p.Status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	w.Header().Set("Content-Type", problemType)
	w.WriteHeader(p.Status)
	_ = escape.WriteJSON(w, p) // a client that has left needs no answer
}
