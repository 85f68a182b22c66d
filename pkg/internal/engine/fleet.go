package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/files/git"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/parallel"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// FleetRequest says which repositories to report on.
type FleetRequest struct {
	// Paths are checkouts, or files with the JSON of an earlier report.
	Paths  []string
	Policy string
	Now    time.Time
	// Each gets the repositories one at a time, sorted by name, and how many there are.
	Each func(member Member, total int) error
}

// Member is one repository of a fleet. One that has not adopted the gate is audited.
type Member struct {
	Name    string `json:"name"`
	Adopted bool   `json:"adopted"`
	Passed  bool   `json:"passed"`
	// Error says why there is no verdict.
	Error    string          `json:"error,omitempty"`
	Findings []MemberFinding `json:"findings"`
	Entries  []ListEntry     `json:"entries"`
	// Excuses are the exceptions that it uses.
	Excuses []manifest.Exception `json:"exceptions,omitempty"`
}

// MemberFinding is a finding, marked if the policy makes or raises it.
type MemberFinding struct {
	finding.Finding
	Policy bool `json:"policy,omitempty"`
}

// Exception is one of a policy's, and whether it excuses any finding in the fleet.
type Exception struct {
	manifest.Exception
	Used bool `json:"used"`
}

// pending is a member that has yet to be read.
type pending struct {
	name string
	read func() Member
}

// Fleet judges many repositories on all cores, and holds only a few in memory at a time. It returns the policy's exceptions.
func Fleet(ctx context.Context, request FleetRequest) ([]Exception, error) {
	request.Now = cmp.Or(request.Now, time.Now())
	members, exceptions, err := fleetOf(ctx, request)
	if err != nil {
		return nil, secret.MaskError(err)
	}
	used := map[manifest.Exception]bool{}
	err = parallel.InOrder(runtime.GOMAXPROCS(0), members, func(next pending) Member { return next.read() }, func(member Member) error {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		for _, excuse := range member.Excuses {
			used[excuse] = true
		}
		return request.Each(member, len(members))
	})
	return collect.Map(collect.Unique(secret.MaskAll(exceptions)), func(e manifest.Exception) Exception { return Exception{e, used[e]} }), err
}

func fleetOf(ctx context.Context, request FleetRequest) (members []pending, exceptions []manifest.Exception, _ error) {
	target := Target{}
	if request.Policy != "" {
		// It is read once, from here, so that no checkout can stand in a file of its own.
		text, err := repo.ReadFile(request.Policy, manifest.MaxSize)
		if err != nil {
			return nil, nil, fmt.Errorf("cannot read the policy %s: %w", request.Policy, err)
		}
		target.Policy, target.PolicyText = filepath.Base(request.Policy), cmp.Or(string(text), "\n")
		demands, err := repo.ReadPolicy(target)
		if err != nil {
			return nil, nil, err
		}
		exceptions = demands[len(demands)-1].Exceptions
	}
	for _, given := range collect.Unique(request.Paths) {
		if info, err := os.Stat(given); err == nil && info.IsDir() || err != nil && filepath.Ext(given) != ".json" {
			members = append(members, checkoutAt(ctx, target, given, request.Now))
			continue
		} else if request.Policy != "" {
			return nil, nil, fmt.Errorf("%s is not a checkout, and a policy can only be tried on those", given)
		}
		saved, theirs, err := readReport(given)
		if err != nil {
			return nil, nil, fmt.Errorf("%s is neither a checkout nor the JSON of permgate fleet: %w", given, err)
		}
		members, exceptions = append(members, saved...), append(exceptions, theirs...)
	}
	slices.SortStableFunc(members, func(a, b pending) int { return strings.Compare(a.name, b.name) })
	return members, exceptions, nil
}

// checkoutAt names a checkout by its origin, or else by its path.
func checkoutAt(ctx context.Context, target Target, dir string, now time.Time) pending {
	origin := git.In(ctx, dir).Origin()
	absolute, _ := filepath.Abs(dir) // without a working folder, opening it fails too
	absolute = filepath.ToSlash(absolute)
	target.Dir, target.Repository = dir, cmp.Or(origin, path.Base(path.Dir(absolute))+"/"+path.Base(absolute))
	name := secret.Mask(cmp.Or(origin, filepath.ToSlash(filepath.Clean(dir))))
	return pending{name, func() Member {
		member, err := seal(ctx, func() (Member, error) { return judgeMember(ctx, target, now) })
		if err != nil {
			_, absent := os.Stat(filepath.Join(dir, manifest.DefaultPath))
			member = Member{Adopted: absent == nil, Error: err.Error(), Findings: []MemberFinding{}, Entries: []ListEntry{}}
		}
		member.Name = name
		return member
	}}
}

func judgeMember(ctx context.Context, target Target, now time.Time) (member Member, err error) {
	defer func() {
		if cause := recover(); cause != nil { // one repository must not end the run
			err = fmt.Errorf("permgate failed: %v", cause)
		}
	}()
	r, err := repo.Open(ctx, target)
	if err != nil {
		return member, err
	}
	defer r.Finish(&err)
	if member.Adopted = r.Manifest != nil; !member.Adopted {
		empty, err := manifest.New(manifest.DefaultPath)
		if err != nil {
			return member, err
		}
		r, target.NoManifest = r.WithManifest(empty), true
	}
	ledger := r.Ledger(ctx)
	result, err := judgeLedger(ctx, r, ledger, nil, CheckRequest{Target: target, FailOn: finding.Error, Now: now})
	if err != nil {
		return member, err
	}
	listing, err := listingOf(r, ledger, now)
	result = secret.MaskAll(result)
	result.spellRemedies()
	member.Passed, member.Entries, member.Findings = result.Passed, listing.Entries, []MemberFinding{}
	for _, found := range result.Findings {
		if member.Findings = append(member.Findings, MemberFinding{found.Finding, found.ByPolicy && found.Excuse == nil}); found.Excuse != nil {
			member.Excuses = collect.Unique(append(member.Excuses, *found.Excuse))
		}
	}
	return member, err
}

func readReport(name string) ([]pending, []manifest.Exception, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, nil, err
	}
	// PowerShell saves a command's output as UTF-16, or with a byte order mark.
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return nil, nil, err
	}
	var report struct {
		Version      int
		Repositories []Member
		Exceptions   []manifest.Exception
	}
	err = json.Unmarshal(data, &report)
	if invalid, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
		return nil, nil, document.NewText(name, data).SyntaxError(max(int(invalid.Offset)-1, 0), "invalid JSON", invalid.Error())
	} else if err != nil {
		return nil, nil, err
	} else if report.Version != 1 || report.Repositories == nil {
		return nil, nil, errors.New(`it lacks "version": 1 or "repositories"`)
	}
	return collect.Map(report.Repositories, func(member Member) pending {
		return pending{member.Name, func() Member { return secret.MaskAll(member) }}
	}), report.Exceptions, nil
}
