package skill

import (
	"path"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/skill/risk"
	"github.com/permgate/permgate/pkg/internal/skill/sandbox"
)

type builder struct {
	sandbox.Policy
	assessed *assessment
}

// Sandbox returns the policy that allows what skill both declares and needs, below the threshold of
// risk. With undeclared, it also allows what the code does without declaring it, credentials and memory apart.
func Sandbox(skill *Skill, undeclared bool) sandbox.Policy {
	a := assess(skill)
	level := a.worst.Level()
	b := builder{sandbox.Policy{
		SkillID: a.ID, RiskScore: a.worst.Value, RiskLevel: level.Name, TimeoutSeconds: level.TimeoutSeconds,
		Allowed: []permission.Permission{}, Notes: []string{},
	}, a}
	if a.requested != nil {
		b.allow(*a.requested, permissionList)
	}
	if a.folder != "" {
		b.Allowed = append(b.Allowed, b.placed(permission.Permission{Resource: permission.Filesystem, Level: permission.Read, Path: permission.SkillFolder + "/", Justification: "the skill's own files"}))
	}
	for _, j := range a.judged {
		b.declaration(j)
	}
	for _, p := range a.implied {
		b.allow(p, allowedTools)
	}
	for _, p := range a.missing {
		if undeclared && !p.Resource.IsSensitive() {
			b.allow(p, allowedTools) // the option is its justification
		} else {
			b.deny(p, p.String()+" is in the code and not declared")
		}
	}
	if len(a.unread) > 0 {
		b.Notes = append(b.Notes, "some code could not be read, so no declaration was dropped as unused")
	}
	b.finish()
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

func (b *builder) declaration(j judged) {
	switch j.standing {
	case unused:
		b.Notes = append(b.Notes, j.name()+" is declared and never used")
	case tooBroad:
		b.Notes = append(b.Notes, j.name()+" is narrowed to what the code needs")
		for _, p := range j.narrower {
			p.Justification = j.Justification
			b.allow(p, j.format)
		}
	default:
		b.allow(j.Permission, j.format)
		for _, use := range j.uses {
			if use.FromCaller() { // a real sandbox cannot open *, but can open the caller's path
				use.Justification = j.Justification
				b.allow(use.Permission, j.format)
			}
		}
	}
}

func (b *builder) allow(p permission.Permission, from format) {
	switch score := risk.Of(b.assessed.subject(p, from), b.assessed.context()); {
	case !p.Resolved() && !p.FromCaller():
		b.Notes = append(b.Notes, p.String()+" cannot be allowed, since its target is not known")
	case score.Refused():
		b.deny(p, reason(p, score))
	default:
		b.Allowed = append(b.Allowed, b.placed(p))
	}
}

func (b *builder) deny(p permission.Permission, why string) {
	b.Notes = append(b.Notes, why)
	if p.Resolved() {
		p.Justification = ""
		b.Denied = append(b.Denied, b.placed(p))
	}
}

// placed puts the skill's real folder in p. It masks the path too, as finish sorts and compares by it.
func (b *builder) placed(p permission.Permission) permission.Permission {
	folder := b.assessed.folder
	switch inside, own := strings.CutPrefix(permission.CleanPath(p.Path), permission.SkillFolder); {
	case folder == "":
	case own && p.Resource.IsFile():
		p.Path = path.Join(folder, inside)
	default:
		p.Path = strings.ReplaceAll(p.Path, permission.SkillFolder, folder)
	}
	p.Path = secret.Mask(p.Path)
	return p
}

// finish denies each kind of access of which nothing is allowed, and drops denials that would cancel an allowance.
func (b *builder) finish() {
	for _, resource := range permission.Resources() {
		for _, level := range permission.Levels() {
			b.Denied = append(b.Denied, permission.Permission{Resource: resource, Level: level, Path: permission.Any})
		}
	}
	b.Denied = slices.DeleteFunc(b.Denied, func(denied permission.Permission) bool {
		return slices.ContainsFunc(b.Allowed, func(allowed permission.Permission) bool { return cancels(denied, allowed) })
	})
	for _, list := range []*[]permission.Permission{&b.Allowed, &b.Denied} {
		slices.SortStableFunc(*list, permission.Compare)
		*list = slices.CompactFunc(*list, func(a, b permission.Permission) bool { return permission.Compare(a, b) == 0 })
	}
}

func cancels(denied, allowed permission.Permission) bool {
	// A credential may be a variable.
	everyVariable := denied.Resource == permission.Environment && denied.Unlimited()
	return denied.Covers(allowed) || everyVariable && allowed.Resource == permission.Credential && allowed.Level == denied.Level
}
