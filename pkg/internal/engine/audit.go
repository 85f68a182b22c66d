package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/pasted"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
)

// Audit runs the checks that need no manifest: on a repository, or else on some agent files on the disk, each by itself.
func Audit(ctx context.Context, request CheckRequest, files ...string) (*Result, error) {
	request.NoManifest, request.Now = true, cmp.Or(request.Now, time.Now())
	if len(files) == 0 {
		return Check(ctx, request)
	}
	if request.hasBase() || request.Revision != "" {
		return nil, errors.New("loose files have no revisions; give either files or a revision")
	}
	all := &Result{FailOn: request.FailOn, Findings: []Finding{}}
	for _, name := range files {
		result, err := seal(ctx, func() (*Result, error) { return auditFile(ctx, request, name) })
		if err != nil {
			return nil, err
		}
		all.Findings, all.Remarks, all.Files = append(all.Findings, result.Findings...), append(all.Remarks, result.Remarks...), all.Files+1
	}
	all.decide()
	all.spellRemedies()
	return all, nil
}

// auditFile reads a file as the only one of a repository, at the place where its client keeps it.
func auditFile(ctx context.Context, request CheckRequest, name string) (*Result, error) {
	loose, err := readLoose(name)
	if err != nil {
		return nil, err
	}
	at := request.Registry().Recognise(loose)
	request.Tree, request.Personal, request.Summary = Tree{Texts: map[string]string{at: string(loose.Data)}}, true, false
	r, err := repo.Open(ctx, request.Target)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if loose.JSON().Get("projects") != nil { // a client's record of each project's servers
		if r.Inventory, err = pasted.Read(r.Agents, agent.Loose{Name: at, Data: loose.Data}, r.Catalogue); err != nil {
			return nil, err
		}
	}
	result, err := judge(ctx, r, nil, request)
	if err != nil {
		return nil, err
	}
	// What a policy asks of other files does not concern this one.
	result.Findings = slices.DeleteFunc(result.Findings, func(found Finding) bool { return found.File != at && found.ByPolicy })
	for i, found := range result.Findings {
		if found.File == at {
			result.Findings[i].File, result.Findings[i].Target, result.Findings[i].Outside = loose.Name, loose.Name, true
		}
	}
	return result, nil
}
