package skill

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/code/scan"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// Review returns the problems of a SKILL.md that the Claude Code reader has
// read, and none for any other file. An access is placed in the script that makes it.
func Review(source agent.Source, file *agent.File) []agent.Problem {
	if !IsManifest(file.Path) || file.Absent || file.Broken {
		return nil
	}
	l := newLoader(source, file.Path, "")
	if file.Document != nil {
		root := file.Document.Root()
		l.readManifest(file.Document.Text, root, root.End)
	} else {
		data, err := source.Files.Read(file.Path)
		if err != nil {
			return nil // the reader has sent it to review
		}
		l.readManifest(document.NewText(file.Path, data), nil, 0)
	}
	l.readScripts(path.Dir(file.Path))

	c := compare(l.Skill)
	problems := undeclared(l.Skill, c.undeclared)
	for _, defect := range l.unread {
		problems = append(problems, agent.Problem{
			Kind: agent.SkillUndeclaredAccess, Span: defect.Span, Subject: "unread:" + path.Base(defect.Span.File), Quiet: true,
			Message: fmt.Sprintf("%s was not read in full, so what it reaches is unknown: %s", path.Base(defect.Span.File), defect.Message),
			Fix:     "correct it, or review it by hand",
		})
	}
	for _, j := range c.judged {
		if j.standing == unused || j.standing == tooBroad {
			problems = append(problems, overPrivileged(l.Skill, j))
		}
	}
	return problems
}

// undeclared gives one problem for each credential or memory file, and one for each other resource.
func undeclared(skill *Skill, accesses []scan.Access) []agent.Problem {
	var problems []agent.Problem
	groups := collect.Groups(accesses, subjectOf)
	for _, first := range collect.UniqueBy(accesses, subjectOf) {
		subject := subjectOf(first)
		distinct := collect.Set(groups[subject], func(access scan.Access) permission.Permission { return access.Permission })
		problem := agent.Problem{
			Kind: agent.SkillUndeclaredAccess, Span: first.Span, Subject: subject, Quiet: !slices.ContainsFunc(groups[subject], isAlarming),
			Message: fmt.Sprintf("%s is in the code of skill %s, which does not declare it", first.Permission, skill.ID),
			Fix:     "remove it, or add it to metadata.permissions in SKILL.md: " + entry(first.Permission),
		}
		problem.Cause = fmt.Sprint("undeclared in ", skill.ID, problem.Quiet)
		if first.Path == permission.Unknown {
			problem.Fix = "remove it, or make its target a constant and declare that in metadata.permissions in SKILL.md"
		}
		if len(distinct) > 1 {
			problem.Message += fmt.Sprintf("; permgate skill audit lists %d more", len(distinct)-1)
		}
		problems = append(problems, problem)
	}
	return problems
}

// isAlarming leaves out a skill's own settings, and its tests and examples, which it does not run.
func isAlarming(access scan.Access) bool {
	_, inSkill, _ := strings.Cut(access.Span.File, "/skills/")
	_, inSkill, _ = strings.Cut(inSkill, "/")
	return access.Resource.IsSensitive() && !inSampleFolder(inSkill) && !strings.HasPrefix(access.Path, "{skill}/")
}

// inSampleFolder reports whether a path from the skill's folder lies among its tests or examples.
func inSampleFolder(name string) bool {
	folders := strings.Split(path.Dir(name), "/")
	return slices.ContainsFunc(folders, func(folder string) bool { return wordlist.Has("test tests __tests__ example examples", folder) })
}

func subjectOf(access scan.Access) string {
	if access.Resource.IsSensitive() {
		return string(access.Resource) + ":" + secret.Mask(access.Path) // paths that differ only in a secret are one subject
	}
	return string(access.Resource)
}

func overPrivileged(skill *Skill, j judged) agent.Problem {
	problem := agent.Problem{
		Kind: agent.SkillOverPrivileged, Span: j.span, Subject: j.name(), Quiet: true,
		Message: fmt.Sprintf("%s is declared by skill %s and never used", j.name(), skill.ID),
		Fix:     "remove it",
	}
	if j.rule == "" {
		problem.Subject = fmt.Sprintf("%s:%s:%s", j.Resource, j.Level, secret.Mask(j.Path))
	}
	if j.standing == tooBroad {
		problem.Message = fmt.Sprintf("%s is broader than the code of skill %s needs", j.name(), skill.ID)
		problem.Fix = "narrow it to what the instructions need"
		if len(j.narrower) > 0 {
			problem.Fix = "narrow it to " + j.replacement()
		}
	}
	return problem
}
