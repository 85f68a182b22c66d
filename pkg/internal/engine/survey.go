package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/pasted"
	"github.com/permgate/permgate/pkg/internal/engine/check"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
)

// Survey is what each configuration lets its agent reach, with the gate's findings on the risks among that.
type Survey struct {
	// Configurations start with the root's default agent.
	Configurations []Surveyed
	Findings       []finding.Finding
	// Roots are the file roots that were typed. They belong to the first configuration.
	Roots []SurveyedItem
}

// Surveyed is one configuration. Here and below, Findings index the Survey's.
type Surveyed struct {
	agent.Configuration
	// Findings are the problems of its files, those of its servers among them.
	Findings []int
	Items    []SurveyedItem
	Rules    []SurveyedRule
}

// SurveyedItem is a server, another item that grants, or a folder that the client exposes to its servers.
type SurveyedItem struct {
	Grant
	Kind agent.ItemKind
	// Name is a server's.
	Name string
	// Disabled marks a server that is switched off, and so reaches nothing.
	Disabled bool
	Reach    []agent.Capability
	Scripts  []string
	Findings []int
}

// SurveyedRule is a rule. Only an allow has an Effect and a Tier.
type SurveyedRule struct {
	Grant
	Verdict agent.Verdict
	Kind    agent.CallKind
	// Typed marks a rule from the command line, which concerns the servers of every configuration.
	Typed    bool
	Findings []int
}

// SurveyRequest says what to survey.
type SurveyRequest struct {
	Target
	// Loose, if it is set, is surveyed in place of the repository.
	Loose *agent.Loose
	pasted.Typed
}

// Reach surveys a repository or a loose file. It needs no manifest, but one sets the findings' severities as for Check.
func Reach(ctx context.Context, request SurveyRequest) (*Survey, error) {
	if request.Loose != nil {
		request.Target = Target{Tree: Tree{Texts: map[string]string{}}, Agents: request.Agents} // a repository without files
	}
	return reading(ctx, request.Target, nil, func(r *repo.Repository) (_ *Survey, err error) {
		if request.Loose != nil {
			r.Inventory, err = pasted.Read(r.Agents, *request.Loose, r.Catalogue)
			if err != nil {
				return nil, err
			}
		}
		if r.Inventory, err = request.AddTo(inDrawingOrder(r), r.Catalogue); err != nil {
			return nil, err
		}
		r.Hidden = nil
		facts := factsOf(r, r.Ledger(ctx), time.Now())
		facts.NoCommands = true
		return surveyOf(r, facts.Ledger, check.Run(ctx, facts, check.Risks()), request.Roots...)
	})
}

// inDrawingOrder returns the files that are there, by folder and then by agent, with the root and the default agent first.
func inDrawingOrder(r *repo.Repository) []*agent.File {
	usual := r.Agents.Modelled()[0].Name
	order := func(file *agent.File) string {
		dir, name := "/"+file.Dir, file.Agent
		if file.Dir == "." {
			dir = ""
		}
		if name == usual {
			name = ""
		}
		return dir + "\x00" + name + "\x00" + file.Configuration().Name
	}
	files := present(r.Inventory)
	slices.SortStableFunc(files, func(a, b *agent.File) int { return strings.Compare(order(a), order(b)) })
	return files
}
