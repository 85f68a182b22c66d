package skill

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/code/scan"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/skill/risk"
)

// assessment is a comparison with its risk.
type assessment struct {
	*comparison
	rater rater
	// missing is the least that would cover the undeclared accesses.
	missing []permission.Permission
	// worst is the skill's score, and riskiest what sets it, if it has any permission.
	worst    risk.Score
	riskiest *risk.Subject
	// outlet is set where the score is that of a secret, the riskiest, together with this outlet.
	outlet *permission.Permission
}

func assess(skill *Skill) *assessment {
	a := &assessment{comparison: compare(skill), rater: newRater(skill.catalogue)}
	a.missing = minimum(a.undeclared)
	subjects, samples := a.subjects()
	for _, subject := range slices.Concat(subjects, samples) {
		a.consider(risk.Of(subject, a.context()), subject, nil)
	}
	outlets := a.distinct(subjects, isOutlet)
	for _, secret := range a.distinct(subjects, isSecret) {
		for _, outlet := range outlets {
			a.consider(risk.OfLeak(secret, outlet, a.context()), secret, &outlet.Permission)
		}
	}
	return a
}

// subjects returns all that the skill requests, declares and does. Its tests, examples and templates are
// not run with the rest, so what they do is kept apart: it needs no justification, and is not paired.
func (a *assessment) subjects() (subjects, samples []risk.Subject) {
	if a.requested != nil {
		subjects = append(subjects, a.subject(*a.requested, permissionList))
	}
	for _, j := range a.judged {
		if !j.describesCommands() {
			subjects = append(subjects, a.subject(j.Permission, j.format))
		}
	}
	for _, d := range a.unjudged {
		subjects = append(subjects, risk.Subject{Permission: d.Permission, Justified: d.isJustified()})
	}
	isSample := a.sampleFiles()
	for i, access := range a.accesses {
		switch {
		case access.Incidental:
		case isSample[access.Span.File]:
			samples = append(samples, a.subjectOfAccess(access, true))
		default:
			subjects = append(subjects, a.subjectOfAccess(access, a.justified[i]))
		}
	}
	for _, name := range a.skipped {
		subjects = append(subjects, risk.Subject{Permission: permission.Running(permission.SkillFolder + "/" + name), Rating: &unreadCode})
	}
	return subjects, samples
}

// sampleFiles returns the skill's tests, examples and templates, except those that its instructions name.
func (s *Skill) sampleFiles() map[string]bool {
	samples := map[string]bool{}
	for _, own := range s.scripts {
		name := path.Base(own.name)
		isTest := strings.HasPrefix(name, "test_") || strings.Contains(name, "_test.") || strings.Contains(name, ".test.")
		isTemplate := slices.Contains(strings.Split(own.name, "/"), "templates")
		if (isTest || isTemplate || inSampleFolder(own.name)) && !strings.Contains(s.instructions, name) {
			samples[path.Join(s.folder, own.name)] = true
		}
	}
	return samples
}

// describesCommands reports whether j only names a program that the code runs, and grants
// nothing. The commands then say more than the name: git status is not all that git can do.
func (j judged) describesCommands() bool {
	return j.Resource == permission.Process && j.format != allowedTools && len(j.uses) > 0 && !j.Unlimited()
}

func (a *assessment) subject(p permission.Permission, from format) risk.Subject {
	return risk.Subject{Permission: p, Rating: a.rater.target(p), Justified: declaration{Permission: p, format: from}.isJustified()}
}

func (a *assessment) subjectOfAccess(access scan.Access, justified bool) risk.Subject {
	subject := risk.Subject{Permission: access.Permission, Justified: justified}
	if access.Runs == "" {
		subject.Rating = a.rater.target(access.Permission)
	} else if subject.Rating = a.rater.command(access.Runs); access.Path == permission.Unknown {
		subject.Rating = cmp.Or(ifDestructive(*subject.Rating), &unknownProgram)
	}
	return subject
}

// distinct returns one of the wanted subjects for each way of scoring, so that there are few pairs to try.
func (a *assessment) distinct(subjects []risk.Subject, wanted func(permission.Permission) bool) []risk.Subject {
	kept := collect.Where(subjects, func(subject risk.Subject) bool { return wanted(subject.Permission) })
	return collect.UniqueBy(kept, func(subject risk.Subject) risk.Score { return risk.Of(subject, a.context()) })
}

func (a *assessment) consider(score risk.Score, subject risk.Subject, outlet *permission.Permission) {
	if a.riskiest == nil || score.Value > a.worst.Value || score.Value == a.worst.Value && outlet != nil && a.outlet == nil {
		a.worst, a.riskiest, a.outlet = score, &subject, outlet
	}
}

func (a *assessment) context() risk.Context {
	context := a.Context
	context.Permissions = cmp.Or(context.Permissions, len(a.judged)+len(a.missing))
	return context
}

// cause says in one sentence what sets the skill's score.
func (a *assessment) cause() string {
	switch {
	case a.riskiest == nil:
		return ""
	case a.outlet != nil:
		return fmt.Sprintf("%s together with %s", a.riskiest.Permission, a.outlet)
	case a.riskiest.Rating == nil || a.riskiest.Rating.Reason == "":
		return a.riskiest.String()
	}
	return fmt.Sprintf("%s, which %s", a.riskiest.Permission, a.riskiest.Rating.Reason)
}
