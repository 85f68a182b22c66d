// Package gate runs permgate's checks from a Go program.
package gate

import (
	"context"
	"io/fs"
	"os"
	"time"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/engine"
)

// Options mirrors the flags of permgate check. The zero value checks the
// current repository's work tree. Set fields by name, as more may be added.
type Options struct {
	// Dir is the repository root. By default it is git's top level, or else the current directory.
	Dir string
	// Manifest is the manifest's path, by default .permgate.yml.
	Manifest string
	// Policy is an organisation's policy file, which the manifest cannot weaken.
	Policy string
	// Repository is the OWNER/NAME whose exceptions in the policy apply.
	Repository string
	// Logs replace the manifest's log sample.
	Logs []string
	// Revision is a commit to check in place of the work tree.
	Revision string
	// Base is a revision to compare with, and ManifestFromBase judges by its manifest.
	Base             string
	ManifestFromBase bool
	// Now decides which approvals have expired. By default it is the current time.
	Now time.Time

	// Files is a repository that is not on the disk, such as a [testing/fstest.MapFS]. It
	// replaces Dir and Revision, and Manifest and Logs are then paths in it. Give
	// scripts their run bit, which an approval covers.
	Files fs.FS
	// BaseFiles replaces Base in the same way.
	BaseFiles fs.FS
	// PolicyText is the policy's content. Policy then only names it in findings.
	PolicyText string
}

// Result is the gate's verdict.
type Result struct {
	// Passed is true if no finding is an error.
	Passed bool
	// Findings include notices, and are sorted by severity and then by place.
	Findings []finding.Finding
}

// Check is CheckContext without a deadline.
func Check(options Options) (Result, error) { return CheckContext(context.Background(), options) }

// CheckContext holds a repository's agent files against its manifest. It runs none of
// the repository's code, and is safe for concurrent use. An error means that there
// is no verdict, as when the manifest is missing or bad, or ctx ends: do not treat it as a pass.
func CheckContext(ctx context.Context, options Options) (Result, error) {
	checked, err := engine.Check(ctx, engine.CheckRequest{
		Target: engine.Target{
			Tree:     engine.Tree{Dir: options.Dir, Revision: options.Revision, Files: options.Files},
			Manifest: options.Manifest, Policy: options.Policy, PolicyText: options.PolicyText, Repository: options.Repository,
		},
		Base:             engine.Tree{Dir: options.Dir, Revision: options.Base, Files: options.BaseFiles},
		ManifestFromBase: options.ManifestFromBase,
		Logs:             options.Logs,
		Stdin:            os.Stdin,
		FailOn:           finding.Error,
		Now:              options.Now,
	})
	if err != nil {
		return Result{}, err
	}
	result := Result{Passed: checked.Passed, Findings: make([]finding.Finding, len(checked.Findings))}
	for i, found := range checked.Findings {
		result.Findings[i] = found.Finding
	}
	return result, nil
}
