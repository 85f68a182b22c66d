// Package gate runs permgate's checks from a Go program.
package gate

import (
	"time"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/engine"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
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
	// Logs replace the manifest's log sample.
	Logs []string
	// Revision is a commit to check in place of the work tree.
	Revision string
	// Base is a revision to compare with, and ManifestFromBase judges by its manifest.
	Base             string
	ManifestFromBase bool
	// Now decides which approvals have expired. By default it is the current time.
	Now time.Time
}

// Result is the gate's verdict.
type Result struct {
	// Passed is true if no finding is an error.
	Passed bool
	// Findings include notices, and are sorted by severity and then by place.
	Findings []finding.Finding
}

// Check holds a repository's agent files against its manifest. It runs none of
// the repository's code. An error means that there is no verdict, as when the
// manifest is missing or bad: do not treat it as a pass.
func Check(options Options) (Result, error) {
	if options.Now.IsZero() {
		options.Now = time.Now()
	}
	outcome, err := engine.Run(engine.Options{
		Options: repo.Options{Dir: options.Dir, Revision: options.Revision, Manifest: options.Manifest, Policy: options.Policy},
		Logs:    options.Logs, Base: options.Base, ManifestFromBase: options.ManifestFromBase, FailOn: finding.Error, Now: options.Now,
	})
	if err != nil {
		return Result{}, err
	}
	defer outcome.Close()
	return Result{Passed: outcome.Passed, Findings: outcome.Findings}, nil
}
