package skill

import (
	"fmt"
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// Entry returns p as an entry of a permissions list, valid as both JSON and YAML.
func Entry(p permission.Permission) string {
	p = p.Masked()
	return fmt.Sprintf(`{"resource_type": "%s", "access_level": "%s", "resource_path": %s}`, p.Resource, p.Level, document.Quote(p.Path))
}

// Name returns the declaration as its author would know it, with secrets masked.
func (j Judged) Name() string {
	if j.Rule != "" {
		return secret.Mask(j.Rule)
	}
	return j.Masked().String()
}

// Replacement returns Narrower in the declaration's own format.
func (j Judged) Replacement() string {
	var entries []string
	for _, p := range j.Narrower {
		if j.Format == AllowedTools {
			entries = append(entries, ruleFor(p.Masked()))
		} else {
			entries = append(entries, Entry(p))
		}
	}
	return strings.Join(entries, ", ")
}

func recommend(skill *Skill, comparison Comparison) []string {
	var advice []string
	say := func(format string, args ...any) { advice = append(advice, fmt.Sprintf(format, args...)) }
	for _, p := range Minimum(comparison.Undeclared) {
		switch {
		case p.Resource.IsSensitive():
			say("Review %s: it is not declared. Remove it unless the skill exists to do this.", p.Masked())
		case p.Path == permission.Unknown:
			say(`The target of a %s:%s is unknown: make it a constant, or declare the path "*".`, p.Resource, p.Level)
		default:
			say("Declare or remove: %s", Entry(p))
		}
	}
	for _, judged := range comparison.Declared {
		switch {
		case judged.Standing == Unused:
			say("Remove %s: it is never used.", judged.Name())
		case judged.Standing == TooBroad && len(judged.Narrower) == 0:
			say("Narrow %s to what the instructions need.", judged.Name())
		case judged.Standing == TooBroad:
			say("Narrow %s to: %s", judged.Name(), judged.Replacement())
		case judged.Format == Permissions && judged.Justification == "":
			say("Give %s a justification.", judged.Name())
		}
	}
	if comparison.Truncated {
		say("Declare fewer permissions: only the first %d were compared with the code.", len(comparison.Declared))
	}
	if len(skill.Unread)+len(skill.Invalid) > 0 {
		say("Correct or review what could not be read: this audit is incomplete.")
	}
	if len(advice) == 0 && !skill.HasCode {
		say("There is no code to compare with the declarations.")
	}
	if len(advice) == 0 {
		say("Permission hygiene is good.")
	}
	return advice
}
