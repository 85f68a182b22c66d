package engine

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/engine/check"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/skill"
)

// CheckRequest says what to check. Only Target is required.
type CheckRequest struct {
	Target
	// Base is a revision to compare with, if it has Files or a Revision. ManifestFromBase judges by its manifest.
	Base             Tree
	ManifestFromBase bool
	// Direct compares with Base itself, in place of the commit at which the change left it.
	Direct bool
	// Logs replace the manifest's log sample. The one named - is read from Stdin.
	Logs  []string
	Stdin io.Reader
	// FailOn is the lowest severity that fails, or 0 for none.
	FailOn finding.Severity
	// Now decides which approvals have expired. By default it is the current time.
	Now time.Time
	// Lines is the lowest severity whose findings get their source line, or 0 for none. Summary asks for Result.Reach and Result.Approval.
	Lines   finding.Severity
	Summary bool

	// pushing leaves out code owners, which concern pull requests, and passes a
	// revision that has neither a manifest nor anything to review, unless its base has a manifest.
	pushing bool
}

func (q CheckRequest) hasBase() bool { return q.Base.Revision != "" || q.Base.Files != nil }

// Check holds a repository against its manifest. An error means that there is no verdict.
func Check(ctx context.Context, request CheckRequest) (*Result, error) {
	return checkWith(ctx, request, runGate)
}

// checkWith runs one form of the gate, and makes its result ready to show.
func checkWith(ctx context.Context, request CheckRequest, gate func(context.Context, CheckRequest) (*Result, error)) (*Result, error) {
	request.Now = cmp.Or(request.Now, time.Now())
	result, err := seal(ctx, func() (*Result, error) { return gate(ctx, request) })
	if err != nil {
		return nil, err
	}
	result.spellRemedies()
	return result, nil
}

func runGate(ctx context.Context, request CheckRequest) (_ *Result, err error) {
	if request.ManifestFromBase && !request.hasBase() {
		return nil, errors.New("--manifest-from-base needs a base revision; give one with --base")
	}
	files, terms, err := repo.OpenTerms(ctx, request.Target)
	if err != nil {
		return nil, err
	}
	defer files.Finish(&err)
	if !request.hasBase() {
		return judge(ctx, files.Read(terms), nil, request)
	}
	base, err := openBase(ctx, files, terms, request)
	if err != nil {
		return nil, err
	}
	defer base.finish(&err)
	if !request.ManifestFromBase || base.adopting {
		return base.judge(ctx, files, terms, request)
	}
	if files, terms, err = base.catchUp(files, terms); err != nil {
		return nil, err
	}
	result, err := base.judge(ctx, files, base.Terms, request)
	if err != nil {
		return nil, err
	}
	if terms.Manifest == nil {
		result.Remarks = append(result.Remarks, "this change has no manifest; the base's judged it")
		return result, nil
	}
	own, err := base.judge(ctx, files, terms, request)
	if err != nil {
		return nil, err
	}
	result.takeManifestChanges(own)
	return result, nil
}

// takeManifestChanges shows what a change does to its own manifest while the
// base's judges it, because those edits take effect once it is merged.
func (r *Result) takeManifestChanges(own *Result) {
	r.Findings = append(slices.DeleteFunc(r.Findings, isManifestChange), collect.Where(own.Findings, isManifestChange)...)
	r.decide()
}

func isManifestChange(found Finding) bool { return found.Check == check.ManifestChanged }

// judge runs the checks on head. base may be nil.
func judge(ctx context.Context, head *repo.Repository, base *baseRevision, request CheckRequest) (*Result, error) {
	hadManifest := base != nil && (!base.adopting || base.unreadable != nil)
	if head.Manifest == nil && request.pushing && !hadManifest && !slices.ContainsFunc(head.Inventory, hasContent) {
		return &Result{Passed: true}, nil
	}
	if err := head.NeedManifest(); err != nil {
		return nil, err
	}
	return judgeLedger(ctx, head, head.Ledger(ctx), base, request)
}

func judgeLedger(ctx context.Context, head *repo.Repository, ledger *review.Ledger, base *baseRevision, request CheckRequest) (*Result, error) {
	facts := factsOf(head, ledger, request.Now)
	facts.NoCommands = request.NoManifest
	remarks, err := gather(ctx, facts, head, request)
	if err != nil {
		return nil, err
	}
	if base != nil {
		if facts.Base, err = base.facts(ctx, head, request); err != nil {
			return nil, err
		}
	}
	result := resultOf(ctx, head, facts, request)
	remarks = append(remarks, result.excuses()...)
	result.Remarks = remarks
	if base != nil {
		result.Changes, result.Remarks = facts.Base.Changes, slices.Concat(remarks, base.remarks(result))
		result.markInherited(facts.Base.Had)
	}
	return result, nil
}

func hasContent(file *agent.File) bool {
	return len(file.Rules) > 0 || len(file.Items) > 0 || file.Broken
}

// factsOf returns what a revision's own files say, without log, base or git's answers.
func factsOf(r *repo.Repository, ledger *review.Ledger, now time.Time) *check.Facts {
	facts := &check.Facts{Terms: r.Terms, Ledger: ledger, Agents: r.Agents, Outcomes: outcomesIn(r), More: map[string][]agent.Problem{}, Now: now}
	facts.Hidden = collect.Set(r.Hidden, (*agent.File).Key)
	if _, prefix := r.TopLevel(); prefix != "." {
		facts.Flags = append(facts.Flags, "-C", prefix)
	}
	if r.ManifestAt.Path != manifest.DefaultPath {
		facts.Flags = append(facts.Flags, "--manifest", r.ManifestAt.Path)
	}
	return facts
}

// gather adds the facts that take further reading, and returns remarks on it.
func gather(ctx context.Context, facts *check.Facts, r *repo.Repository, request CheckRequest) (remarks []string, err error) {
	facts.Unread, facts.Digested = unread(r), map[string]bool{}
	for _, file := range slices.Concat(r.Inventory, r.Hidden) {
		facts.Digested[file.Key()] = onlyDigested(r, file)
		if r.Agents.Named(file.Agent).RunsSkills {
			facts.More[file.Key()] = skill.Review(r.Source(), file)
		}
	}
	if facts.Exposed, err = exposures(ctx, r); err != nil {
		return nil, err
	}
	return readLogs(ctx, facts, r, request)
}

func resultOf(ctx context.Context, r *repo.Repository, facts *check.Facts, request CheckRequest) *Result {
	checks := check.All()
	if request.NoManifest {
		checks = check.WithoutManifest()
	}
	found := check.Run(ctx, facts, checks)
	result := &Result{FailOn: request.FailOn, Findings: locate(r, found.Findings, request.Lines), Accepted: len(found.Accepted), Excluded: r.Excluded}
	result.decide()
	result.Files = len(collect.Set(present(r.Inventory), func(file *agent.File) string { return file.Path }))
	isUnreviewed := func(found Finding) bool { return found.Check == check.Unreviewed }
	if request.Summary && !request.ManifestFromBase && slices.ContainsFunc(result.Findings, isUnreviewed) {
		result.Approval = approvalFor(ctx, r, facts)
	}
	if request.Summary && slices.ContainsFunc(r.Inventory, hasServer) {
		// A picture that cannot be drawn is left out, as the findings say why.
		result.Reach, _ = surveyOf(r, facts.Ledger, found)
	}
	return result
}

func present(files []*agent.File) []*agent.File {
	return collect.Where(files, func(file *agent.File) bool { return !file.Absent })
}

func hasServer(file *agent.File) bool {
	return slices.ContainsFunc(file.Items, func(item agent.Item) bool { return item.Kind == agent.Server })
}
