package skill

import (
	"cmp"
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/paths"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
	"github.com/permgate/permgate/pkg/internal/lib/wildcard"
)

var (
	anyCommand     = tier.Rating{Tier: tier.Destructive, Reason: "runs any command"}
	unknownProgram = tier.Rating{Tier: tier.Unclassified, Reason: "runs a program that the code does not name"}
	unreadCode     = tier.Rating{Tier: tier.Unclassified, Reason: "is code that was not read"}
	plainVariable  = tier.Rating{Tier: tier.ReadOnly}
)

// rater finds the tiers of targets. It rates each command once.
type rater struct {
	catalogue *tier.Catalogue
	commands  map[string]tier.Rating
}

func newRater(catalogue *tier.Catalogue) rater {
	return rater{catalogue, map[string]tier.Rating{}}
}

// target returns the tier of what p names, or nil where its resource says enough.
func (r rater) target(p permission.Permission) *tier.Rating {
	switch p.Resource {
	case permission.Process:
		return r.pattern(p)
	case permission.Environment:
		return r.variable(p)
	case permission.Network:
		host, _, _ := strings.Cut(permission.Host(p.Path), ":")
		return ifDestructive(r.catalogue.Host(host))
	case permission.Filesystem:
		return r.file(p)
	}
	return nil
}

func ifDestructive(rating tier.Rating) *tier.Rating {
	if rating.Tier != tier.Destructive {
		return nil
	}
	return &rating
}

func (r rater) command(line string) *tier.Rating {
	if _, rated := r.commands[line]; !rated {
		r.commands[line] = r.catalogue.Fixed(line)
	}
	return new(r.commands[line])
}

// pattern rates a declared program, or the start of a command, by the worst that it admits. One such
// as git, which is tier 4 only with some arguments, has no tier, and is scored as a process.
func (r rater) pattern(p permission.Permission) *tier.Rating {
	switch {
	case p.Unlimited():
		return &anyCommand
	case !p.Resolved():
		return &unknownProgram
	}
	start := strings.TrimSuffix(p.Path, " *")
	// The word stands for arguments, without which an interpreter would run its input.
	if written := r.command(start + " word"); written.Tier == tier.Destructive {
		return written
	}
	admitted := []wildcard.Pattern{wildcard.Stars(start), wildcard.Stars(start + " *")}
	worst := r.catalogue.Worst(admitted, func(string) bool { return true }).Rating
	if worst.Tier == tier.Destructive {
		return nil
	}
	return &worst
}

// variable rates a setting such as DEBUG as harmless, and setting one such as LD_PRELOAD as tier 4.
func (r rater) variable(p permission.Permission) *tier.Rating {
	if isSecret(p) || p.Unlimited() {
		return nil
	}
	if p.Level == permission.Write {
		return cmp.Or(ifDestructive(*r.command(p.Path + "=value")), &plainVariable)
	}
	return &plainVariable
}

// file rates a change to a system file, a start-up file or the like. A deletion takes all that its folder holds.
func (r rater) file(p permission.Permission) *tier.Rating {
	isProjectGlob := paths.InProject(paths.Normal(p.Path)) && strings.Contains(p.Path, "*")
	switch {
	case p.Unlimited():
		return nil // its breadth says so
	case p.Level == permission.Delete && !isProjectGlob:
		return ifDestructive(r.catalogue.Path(true, p.Path))
	case p.Level == permission.Delete, p.Level == permission.Write:
		return ifDestructive(tier.Writing(strings.ReplaceAll(p.Path, "*", "x"))) // any ordinary name
	}
	return nil
}

// isSecret reports whether p reads a credential, a memory file, or a variable that may hold a secret.
func isSecret(p permission.Permission) bool {
	if p.Resource == permission.Environment {
		return p.Level == permission.Read && (secret.IsName(p.Path) || strings.Contains(p.Path, "*") || !p.Resolved())
	}
	return p.Level == permission.Read && p.Resource.IsSensitive()
}

// isOutlet reports whether p can send data off the machine.
func isOutlet(p permission.Permission) bool {
	return p.Resource == permission.Network && !tier.IsLoopback(p.Path)
}
