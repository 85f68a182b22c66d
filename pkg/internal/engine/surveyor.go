package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/agent/pasted"
	"github.com/permgate/permgate/pkg/internal/engine/check"
	"github.com/permgate/permgate/pkg/internal/engine/repo"
	"github.com/permgate/permgate/pkg/internal/engine/review"
	"github.com/permgate/permgate/pkg/internal/files/digest"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// surveyor hands each of the gate's findings on risks to the thing that it concerns.
type surveyor struct {
	Survey
	agents  agent.Registry
	waiting map[findingKey][]finding.Finding
}

type findingKey struct {
	check   agent.ProblemKind
	span    finding.Span
	subject string
}

// keyOf takes the subject as the manifest stores it, as some checks do.
func keyOf(kind agent.ProblemKind, span finding.Span, subject string) findingKey {
	return findingKey{kind, span, secret.Mask(subject)}
}

// surveyOf describes a repository's files. An error means that rating a rule exceeded the work budget.
func surveyOf(r *repo.Repository, ledger *review.Ledger, checked check.Result, roots ...string) (*Survey, error) {
	s := &surveyor{agents: r.Agents, waiting: map[findingKey][]finding.Finding{}}
	risks := check.Risks()
	// To accept a risk silences the gate, but the risk is still there to draw.
	for _, found := range slices.Concat(checked.Findings, checked.Accepted, checked.Deferred) {
		if slices.ContainsFunc(risks, func(risk check.Check) bool { return risk.Name == found.Check }) {
			key := keyOf(agent.ProblemKind(found.Check), found.Span, found.Subject)
			s.waiting[key] = append(s.waiting[key], found.Finding)
		}
	}
	files := inDrawingOrder(r)
	homes := make([]int, len(files)) // the index of each file's configuration
	// Findings are listed in the order in which they are taken: those on servers and settings, then those on rules.
	for i, file := range files {
		if last := len(s.Configurations) - 1; last < 0 || s.Configurations[last].Configuration != file.Configuration() {
			s.Configurations = append(s.Configurations, Surveyed{Configuration: file.Configuration()})
		}
		homes[i] = len(s.Configurations) - 1
		if file.Path != pasted.CommandLine {
			s.addItems(&s.Configurations[homes[i]], ledger.File(file.Key()).File)
		}
	}
	for i, file := range files {
		if err := s.addRules(&s.Configurations[homes[i]], ledger.File(file.Key())); err != nil {
			return nil, err
		}
	}
	for _, root := range roots {
		span := finding.Span{File: pasted.CommandLine}
		findings := s.take(&agent.File{Path: span.File}, agent.MCPBroadPath, span, root)
		s.Roots = append(s.Roots, SurveyedItem{Grant: Grant{Subject: root, Span: span}, Findings: findings})
	}
	return &s.Survey, nil
}

// take lists the finding of a check on a subject, if there is one, and returns its index.
func (s *surveyor) take(file *agent.File, kind agent.ProblemKind, span finding.Span, subject string) []int {
	key := keyOf(kind, span, subject)
	if len(s.waiting[key]) == 0 {
		return nil
	}
	found := s.waiting[key][0]
	s.waiting[key] = s.waiting[key][1:]
	found.Span, found.Notes = within(file, span), nil // a drawing has no room for notes
	s.Findings = append(s.Findings, found)
	return []int{len(s.Findings) - 1}
}

// within gives a span its file's path, which differs for a loose file from the one that it was read at.
func within(file *agent.File, span finding.Span) finding.Span {
	if !file.Included(span.File) {
		span.File = file.Path
	}
	return span
}

func (s *surveyor) addItems(c *Surveyed, file *agent.File) {
	bySubject := map[string][]int{}
	for _, problem := range file.Problems {
		taken := s.take(file, problem.Kind, problem.Span, cmp.Or(problem.Subject, file.Path))
		bySubject[problem.Subject] = append(bySubject[problem.Subject], taken...)
		c.Findings = append(c.Findings, taken...)
	}
	for _, item := range file.Items {
		if !item.Grants {
			continue
		}
		subject := item.Subject(file.Key())
		surveyed := SurveyedItem{
			Grant: Grant{Subject: subject, Effect: item.Effect, Span: within(file, item.Span), Tier: item.Tier},
			Kind:  item.Kind, Name: item.Name, Reach: item.Reach,
			Findings: s.take(file, agent.Tier4Allowed, item.Span, subject),
		}
		if item.Kind == agent.Server {
			surveyed.Findings = slices.Concat(surveyed.Findings, bySubject[subject])
		}
		for _, script := range item.Scripts {
			if script.Digest != digest.Absent {
				surveyed.Scripts = append(surveyed.Scripts, script.Path)
			}
		}
		c.Items = append(c.Items, surveyed)
	}
	for _, server := range file.Disabled {
		grant := Grant{Subject: server.Subject(file.Key()), Effect: "is disabled, so it does not start", Span: within(file, server.Span)}
		c.Items = append(c.Items, SurveyedItem{Grant: grant, Kind: agent.Server, Name: server.Name, Disabled: true, Findings: bySubject[grant.Subject]})
	}
}

func (s *surveyor) addRules(c *Surveyed, file *review.File) error {
	if file.Broken {
		return nil
	}
	if file.Err != nil {
		return fmt.Errorf("%s: %w", file.Key(), file.Err)
	}
	surveyed := func(rule agent.Rule) SurveyedRule {
		result := SurveyedRule{Grant: Grant{Subject: rule.Text, Span: within(file.File, rule.Span)}}
		result.Verdict, result.Typed = rule.Verdict, file.Path == pasted.CommandLine
		if rule.Tool != "" { // unlike a call, a rule without a tool is not one for the shell
			result.Kind = s.agents.KindOf(file.Agent, rule.Tool)
		}
		return result
	}
	wholeServers := make([][]int, len(file.Assessments))
	for i, rated := range file.Assessments {
		wholeServers[i] = s.take(file.File, agent.MCPAutoApprove, rated.Rule.Span, rated.Rule.Text)
	}
	for i, rated := range file.Assessments {
		allow := surveyed(rated.Rule)
		allow.Effect, allow.Tier = rated.Effect, rated.Tier
		allow.Findings = slices.Concat(wholeServers[i], s.take(file.File, agent.Tier4Allowed, rated.Rule.Span, rated.Rule.Text))
		c.Rules = append(c.Rules, allow)
	}
	lists := file.ListPolicy()
	for _, guard := range file.Rules {
		if guard.Verdict != agent.Allow && (lists == nil || lists.Role(guard.Text, guard.Verdict) != agent.Inert) {
			c.Rules = append(c.Rules, surveyed(guard))
		}
	}
	return nil
}
