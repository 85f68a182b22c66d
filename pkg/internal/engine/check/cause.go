package check

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// A cause is one thing for a person to decide or mend. Findings that share one are shown as one.
//
// A check that knows of a wider cause sets hit.cause. Otherwise only the same message, in another place, shares it.

// causeID returns the short name of a hit's cause.
func causeID(found hit) string {
	cause := found.cause
	if cause == "" {
		cause = because(found.Check, found.Message)
	}
	sum := sha256.Sum256([]byte(secret.Mask(cause)))
	return fmt.Sprintf("%x", sum[:8])
}

func because(facts ...string) string { return strings.Join(facts, "\n") }

// How well a finding stands for the others of its cause. The lowest is shown.
const (
	// inSideFile is for a finding in a skill or a workflow, where the settings may have one too.
	inSideFile = 1
	follows    = 2
)
