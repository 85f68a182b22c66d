package skill

import (
	"fmt"
	"path"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/code/scan"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// Review returns the problems of a SKILL.md that the Claude Code reader has
// read, and none for any other file. An access is placed in the script that makes it.
func Review(source agent.Source, file *agent.File) []agent.Problem {
	if !IsManifest(file.Path) || file.Absent || file.Broken {
		return nil
	}
	l := newLoader(source, file.Path, "")
	if file.Document != nil {
		l.instructions(file.Document.Text, file.Document.Root, file.Document.Root.End)
	} else {
		data, err := source.Files.Read(file.Path)
		if err != nil {
			return nil // the reader has sent it to review
		}
		l.instructions(document.NewText(file.Path, data), nil, 0)
	}
	l.scripts(path.Dir(file.Path))

	comparison := Compare(l.Skill)
	problems := undeclared(l.Skill, comparison.Undeclared)
	for _, defect := range l.Unread {
		problems = append(problems, agent.Problem{
			Kind: agent.SkillUndeclaredAccess, Span: defect.Span, Subject: "unread:" + path.Base(defect.Span.File), Quiet: true,
			Message: fmt.Sprintf("%s was not read in full, so what it reaches is unknown: %s", path.Base(defect.Span.File), defect.Message),
			Fix:     "correct it, or review it by hand",
		})
	}
	for _, judged := range comparison.Declared {
		if judged.Standing == Unused || judged.Standing == TooBroad {
			problems = append(problems, overPrivileged(l.Skill, judged))
		}
	}
	return problems
}

// undeclared gives one problem for each credential or memory file, and one for each other resource.
func undeclared(skill *Skill, accesses []scan.Access) []agent.Problem {
	var subjects []string
	groups := map[string][]scan.Access{}
	for _, access := range accesses {
		subject := string(access.Resource)
		if access.Resource.IsSensitive() {
			subject += ":" + access.Masked().Path
		}
		if groups[subject] == nil {
			subjects = append(subjects, subject)
		}
		groups[subject] = append(groups[subject], access)
	}
	var problems []agent.Problem
	for _, subject := range subjects {
		first, distinct := groups[subject][0], map[permission.Permission]bool{}
		for _, access := range groups[subject] {
			distinct[access.Permission] = true
		}
		problem := agent.Problem{
			Kind: agent.SkillUndeclaredAccess, Span: first.Span, Subject: subject, Quiet: !first.Resource.IsSensitive(),
			Message: fmt.Sprintf("%s is in the code of skill %s, which does not declare it", first.Masked(), secret.Mask(skill.ID)),
			Fix:     "remove it, or add it to metadata.permissions in SKILL.md: " + Entry(first.Permission),
		}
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

func overPrivileged(skill *Skill, judged Judged) agent.Problem {
	problem := agent.Problem{
		Kind: agent.SkillOverPrivileged, Span: judged.Span, Subject: judged.Name(), Quiet: true,
		Message: fmt.Sprintf("%s is declared by skill %s and never used", judged.Name(), secret.Mask(skill.ID)),
		Fix:     "remove it",
	}
	if judged.Rule == "" {
		problem.Subject = fmt.Sprintf("%s:%s:%s", judged.Resource, judged.Level, judged.Masked().Path)
	}
	if judged.Standing == TooBroad {
		problem.Message = fmt.Sprintf("%s is broader than the code of skill %s needs", judged.Name(), secret.Mask(skill.ID))
		if problem.Fix = "narrow it to what the instructions need"; len(judged.Narrower) > 0 {
			problem.Fix = "narrow it to " + judged.Replacement()
		}
	}
	return problem
}
