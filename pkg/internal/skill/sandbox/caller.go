package sandbox

import (
	"fmt"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// CallerPaths are the files and folders that one run of a skill is given.
type CallerPaths struct {
	// Inputs may be read. Outputs may also be changed.
	Inputs, Outputs []string
}

// For returns the policy of one run: the caller's paths stand in place of permission.Argument.
// They get only the levels that the policy allows on it.
func (p Policy) For(given CallerPaths) (Policy, error) {
	if len(given.Inputs)+len(given.Outputs) == 0 {
		return p, nil
	}
	if !slices.ContainsFunc(p.Allowed, permission.Permission.FromCaller) {
		p.Notes = append(slices.Clone(p.Notes), "the paths that were given are left out, since nothing is allowed on "+permission.Argument)
		return p, nil
	}
	var allowed []permission.Permission
	for _, one := range p.Allowed {
		names := given.Outputs
		if one.Level == permission.Read {
			names = slices.Concat(given.Inputs, given.Outputs)
		}
		if !one.FromCaller() || len(names) == 0 {
			allowed = append(allowed, one)
			continue
		}
		for _, name := range names {
			one.Path = secret.Mask(name)
			if !isOrdinary(one) {
				return p, fmt.Errorf("%s cannot be given to a skill: name an ordinary file or folder", one)
			}
			allowed = append(allowed, one)
		}
	}
	slices.SortStableFunc(allowed, permission.Compare)
	p.Allowed = slices.CompactFunc(allowed, func(a, b permission.Permission) bool { return permission.Compare(a, b) == 0 })
	return p, nil
}

// isOrdinary leaves out what a skill must declare by name: secrets, memory, system files and whole homes.
func isOrdinary(p permission.Permission) bool {
	named := strings.TrimSpace(p.Path) != "" && p.Resolved() && !p.Unlimited()
	return named && p.Classified().Resource == permission.Filesystem &&
		tier.Builtin().Path(p.Level != permission.Read, p.Path).Tier != tier.Destructive
}
