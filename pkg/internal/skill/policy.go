package skill

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/skill/sandbox"
)

type builder struct {
	sandbox.Policy
	folder string
	scorer Scorer
}

// Sandbox returns the policy that allows what skill both declares and needs, below the threshold of
// risk. With undeclared, it also allows what the code does without declaring it, credentials and memory apart.
func Sandbox(skill *Skill, undeclared bool) sandbox.Policy {
	comparison := Compare(skill)
	b := builder{folder: skill.Folder, scorer: NewScorer(skill, comparison)}
	score, _ := b.scorer.Worst(skill, comparison)
	b.Policy = sandbox.Policy{SkillID: secret.Mask(skill.ID), RiskScore: score.Value, RiskLevel: score.Level().Name, Allowed: []permission.Permission{}, Denied: []permission.Permission{}, Notes: []string{}}

	if skill.Requested != nil {
		b.allow(*skill.Requested, Permissions)
	}
	if skill.Folder != "" {
		b.Allowed = append(b.Allowed, b.placed(permission.Permission{Resource: permission.Filesystem, Level: permission.Read, Path: permission.SkillFolder + "/", Justification: "the skill's own files"}))
	}
	for _, judged := range comparison.Declared {
		b.declaration(judged)
	}
	for _, p := range comparison.Implied {
		b.allow(p, AllowedTools)
	}
	for _, p := range Minimum(comparison.Undeclared) {
		if undeclared && !p.Resource.IsSensitive() {
			b.allow(p, AllowedTools) // the option is its justification
		} else {
			b.deny(p, p.Masked().String()+" is in the code and not declared")
		}
	}
	if len(skill.Unread) > 0 {
		b.Notes = append(b.Notes, "some code could not be read, so no declaration was dropped as unused")
	}
	b.finish()

	level := score.Level()
	b.TimeoutSeconds = level.TimeoutSeconds
	for _, p := range b.Allowed {
		switch {
		case p.Resource == permission.Network:
			b.MaxNetworkCalls = level.NetworkCalls
		case p.Resource.IsFile():
			b.MaxFileOps = level.FileOps
		}
	}
	return b.Policy
}

func (b *builder) declaration(judged Judged) {
	switch judged.Standing {
	case Unused:
		b.Notes = append(b.Notes, judged.Name()+" is declared and never used")
	case TooBroad:
		b.Notes = append(b.Notes, judged.Name()+" is narrowed to what the code needs")
		for _, p := range judged.Narrower {
			p.Justification = judged.Justification
			b.allow(p, judged.Format)
		}
	default:
		b.allow(judged.Permission, judged.Format)
	}
}

func (b *builder) allow(p permission.Permission, format Format) {
	switch score := b.scorer.Score(p, format); {
	case !p.Resolved():
		b.Notes = append(b.Notes, p.Masked().String()+" cannot be allowed, since its target is not known")
	case score.Refused():
		b.deny(p, Reason(p, score))
	default:
		b.Allowed = append(b.Allowed, b.placed(p))
	}
}

func (b *builder) deny(p permission.Permission, why string) {
	b.Notes = append(b.Notes, why)
	if p.Justification = ""; p.Resolved() {
		b.Denied = append(b.Denied, b.placed(p))
	}
}

// placed puts the skill's real folder in p, and masks it.
func (b *builder) placed(p permission.Permission) permission.Permission {
	if clean := permission.CleanPath(p.Path); b.folder != "" && p.Resource.IsFile() && strings.HasPrefix(clean, permission.SkillFolder) {
		p.Path = path.Join(b.folder, clean[len(permission.SkillFolder):])
	} else if b.folder != "" {
		p.Path = strings.ReplaceAll(p.Path, permission.SkillFolder, b.folder)
	}
	return p.Masked()
}

// finish denies each kind of access of which nothing is allowed, and drops denials that would cancel an allowance.
func (b *builder) finish() {
	for _, resource := range permission.Resources() {
		for _, level := range permission.Levels() {
			b.Denied = append(b.Denied, permission.Permission{Resource: resource, Level: level, Path: permission.Any})
		}
	}
	b.Denied = slices.DeleteFunc(b.Denied, func(denied permission.Permission) bool {
		return slices.ContainsFunc(b.Allowed, func(allowed permission.Permission) bool {
			return denied.Covers(allowed) || denied.Resource == permission.Environment && denied.Unlimited() && allowed.Resource == permission.Credential && allowed.Level == denied.Level
		})
	})
	for _, list := range []*[]permission.Permission{&b.Allowed, &b.Denied} {
		slices.SortStableFunc(*list, permission.Compare)
		*list = slices.CompactFunc(*list, func(a, b permission.Permission) bool { return permission.Compare(a, b) == 0 })
	}
}
