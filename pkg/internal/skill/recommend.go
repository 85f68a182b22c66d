package skill

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// entry returns p as an entry of a permissions list, valid as both JSON and YAML.
func entry(p permission.Permission) string {
	return fmt.Sprintf(`{"resource_type": "%s", "access_level": "%s", "resource_path": %s}`, p.Resource, p.Level, document.Quote(secret.Mask(p.Path)))
}

// name returns the declaration as its author would know it.
func (d declaration) name() string {
	return cmp.Or(d.rule, d.String())
}

// replacement returns narrower in the declaration's own format.
func (j judged) replacement() string {
	var entries []string
	for _, p := range j.narrower {
		if j.format == allowedTools {
			entries = append(entries, ruleFor(p))
		} else {
			entries = append(entries, entry(p))
		}
	}
	return strings.Join(entries, ", ")
}

func (a *assessment) recommendations() []string {
	var advice []string
	say := func(format string, args ...any) { advice = append(advice, fmt.Sprintf(format, args...)) }
	for _, p := range a.missing {
		switch {
		case p.Resource.IsSensitive():
			say("Review %s: it is not declared. Remove it unless the skill exists to do this.", p)
		case p.Path == permission.Unknown:
			say(`The target of a %s:%s is unknown: make it a constant, or declare the path "*".`, p.Resource, p.Level)
		default:
			say("Declare or remove: %s", entry(p))
		}
	}
	for _, j := range a.judged {
		switch {
		case j.standing == unused:
			say("Remove %s: it is never used.", j.name())
		case j.standing == tooBroad && len(j.narrower) == 0:
			say("Narrow %s to what the instructions need.", j.name())
		case j.standing == tooBroad:
			say("Narrow %s to: %s", j.name(), j.replacement())
		case j.format == permissionList && j.Justification == "":
			say("Give %s a justification.", j.name())
		}
	}
	if a.truncated {
		say("Declare fewer permissions: only the first %d were compared with the code.", len(a.judged))
	}
	if len(a.unread)+len(a.invalid) > 0 {
		say("Correct or review what could not be read: this audit is incomplete.")
	}
	if len(advice) == 0 && !a.hasCode {
		say("There is no code to compare with the declarations.")
	}
	if len(advice) == 0 {
		say("Permission hygiene is good.")
	}
	return advice
}
