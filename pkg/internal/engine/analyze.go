package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/usage"
)

// LogRequest says which logged calls to read. Only Target is required.
type LogRequest struct {
	Target
	// Logs are files and folders on the disk. The one named - is read from Stdin.
	// With neither Logs nor Transcripts, the user's hook log is read.
	Logs  []string
	Stdin io.Reader
	// Transcripts adds Claude Code's transcripts of the repository.
	Transcripts bool
	// ThisRepo leaves out the calls that were made elsewhere, and Since the earlier ones.
	ThisRepo bool
	Since    time.Time
	// Progress is called now and then with the number of lines read.
	Progress func(lines int)
}

// NoLogError is the error for a log that is missing or empty.
type NoLogError struct{ error }

// Analyze groups logged calls by the rule that would allow them, and proposes rules.
func Analyze(ctx context.Context, request LogRequest, options usage.ReportOptions) (usage.Report, error) {
	return reading(ctx, request.Target, nil, func(r *repo.Repository) (usage.Report, error) { return analyze(ctx, r, request, options) })
}

// ApplyAnalysis is Analyze, and writes the proposed rules to the root's settings. It approves nothing.
func ApplyAnalysis(ctx context.Context, request LogRequest, options usage.ReportOptions) (usage.Report, error) {
	return writing(ctx, request.Target, func(r *repo.Repository) (usage.Report, error) {
		report, err := analyze(ctx, r, request, options)
		if err != nil || len(report.Allow)+len(report.Ask)+len(report.Deny) == 0 {
			return report, err
		}
		settings, err := r.Files.Read(manifest.MainFile)
		if errors.Is(err, fs.ErrNotExist) {
			settings, err = []byte("{}\n"), nil
		}
		if err == nil {
			// A rule is written as it is shown, so that a secret in a log does not reach the repository.
			settings, err = secret.MaskAll(report).Apply(manifest.MainFile, settings)
		}
		if err != nil {
			return usage.Report{}, fmt.Errorf("nothing was applied: %w", err)
		}
		report.Applied = manifest.MainFile
		return report, r.Write(ctx, repo.Location{Path: manifest.MainFile}, settings)
	})
}

func analyze(ctx context.Context, r *repo.Repository, request LogRequest, options usage.ReportOptions) (usage.Report, error) {
	analysis := usage.NewAnalysis(usage.Workspace{Root: r.Root, Files: r.Inventory, Catalogue: r.Catalogue, Has: r.Files.Tracked})
	reader, names, err := request.read(ctx, r, analysis.Add)
	if err != nil {
		return usage.Report{}, err
	}
	report := analysis.Report(reader, options)
	report.Logs = names
	return report, nil
}

// Sample reduces logged calls to a few that give Check the same findings.
// Where no sample can be made of what was read, the error comes with the Remarks.
func Sample(ctx context.Context, request LogRequest) (usage.Sampled, error) {
	return reading(ctx, request.Target, nil, func(r *repo.Repository) (usage.Sampled, error) {
		sample := usage.NewSample(r.Inventory, r.Catalogue)
		reader, _, err := request.read(ctx, r, sample.Add)
		if err != nil {
			return usage.Sampled{}, err
		}
		return sample.Result(reader)
	})
}

// read streams the calls to visit. It returns the reader, for what that has counted, and the names of the logs.
func (q LogRequest) read(ctx context.Context, r *repo.Repository, visit func(*usage.Call)) (reader *usage.Reader, names []string, err error) {
	if r.Root == "" && (q.ThisRepo || q.Transcripts) {
		return nil, nil, errors.New("only a repository on the disk has calls and transcripts of its own")
	}
	if len(q.Logs) == 0 && !q.Transcripts {
		path, err := usage.DefaultLog()
		if err != nil {
			return nil, nil, err
		}
		q.Logs = []string{path}
	}
	reader = &usage.Reader{Context: ctx, Since: q.Since, Progress: q.Progress}
	if q.ThisRepo {
		reader.Under = r.Root
	}
	for _, name := range q.Logs {
		if name == "-" && q.Stdin != nil {
			name = "standard input"
			err = reader.Read(name, q.Stdin, visit)
		} else {
			err = reader.ReadPath(findLog(r, name), visit)
		}
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, usage.ErrEmpty) {
			return nil, nil, NoLogError{err}
		} else if err != nil {
			return nil, nil, err
		}
		names = append(names, name)
	}
	if q.Transcripts {
		names = append(names, "this repository's transcripts")
		err = reader.ReadTranscripts(r.Root, visit)
	}
	return reader, names, err
}

// findLog takes a path from the root where the current folder lacks it.
func findLog(r *repo.Repository, name string) string {
	if _, err := os.Stat(name); err != nil {
		fromRoot := r.OnDisk(r.Locate(name))
		if _, err := os.Stat(fromRoot); err == nil {
			return fromRoot
		}
	}
	return name
}
