package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/permgate/permgate/pkg/internal/engine/check"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/phrase"
	"github.com/permgate/permgate/pkg/internal/usage"
)

// readLogs adds what the named logs, or else the manifest's sample, show.
func readLogs(ctx context.Context, facts *check.Facts, r *repo.Repository, request CheckRequest) (remarks []string, err error) {
	sample := r.Manifest.Log
	if len(request.Logs) == 0 && sample.Value == "" {
		return nil, nil
	}
	audit := usage.NewAudit(ctx, r.Inventory, r.Catalogue)
	for _, given := range request.Logs {
		if err := readNamedLog(audit, r, given, request.Stdin); err != nil {
			return nil, err
		}
	}
	if len(request.Logs) == 0 {
		if _, err := r.Files.Stat(sample.Value); err != nil {
			return nil, &document.Error{Span: sample.Span, Message: fmt.Sprintf("cannot read the log sample %s: %v; commit one from permgate sample", sample.Value, err)}
		}
		if err := readCommittedLog(audit, r, sample.Value); err != nil {
			return nil, err
		}
	}

	result := audit.Result()
	facts.Used, facts.Unused, facts.Logged = result.Destructive, result.Unused, result.Commands
	for i, use := range facts.Used {
		if inside, ok := repo.Below(r.Root, use.Span.File); ok && r.Root != "" {
			facts.Used[i].Span.File = inside
		}
	}
	if result.Skipped > 0 {
		remarks = append(remarks, "skipped "+phrase.Plural(result.Skipped, "unusable line")+" of the log")
	}
	return remarks, nil
}

// readNamedLog prefers the revision's copy, and else reads the disk, as a private log is not committed.
func readNamedLog(audit *usage.Audit, r *repo.Repository, given string, stdin io.Reader) error {
	if given == "-" && stdin != nil {
		return audit.Read("standard input", stdin)
	}
	at := r.Locate(given)
	if at.Outside == "" {
		if _, err := r.Files.Stat(at.Path); err == nil {
			return readCommittedLog(audit, r, at.Path)
		} else if !errors.Is(err, fs.ErrNotExist) || r.Root == "" {
			return fmt.Errorf("cannot read the log %s: %w", given, err)
		}
	}
	return audit.ReadPath(r.OnDisk(at))
}

func readCommittedLog(audit *usage.Audit, r *repo.Repository, path string) error {
	log, err := r.Files.Open(path)
	if err != nil {
		return fmt.Errorf("cannot read the log %s: %w", path, err)
	}
	defer func() { _ = log.Close() }()
	return audit.Read(path, log)
}
