package check

import (
	"fmt"
	"slices"

	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/lib/secret"
)

// exceptionFor returns the policy's exception for a subject that ends last, or nil.
func (f *Facts) exceptionFor(check, subject string) (last *manifest.Exception) {
	for _, policy := range f.Policy() {
		for i, exception := range policy.Exceptions {
			applies := exception.Concerns(policy.Repository) && (exception.Check == "" || exception.Check == check)
			if applies && secret.Mask(exception.Subject) == secret.Mask(subject) && (last == nil || exception.Expires > last.Expires) {
				last = &policy.Exceptions[i]
			}
		}
	}
	return last
}

// excuse returns the exception that is in force for one of the policy's hits, or nil. One that has ended leaves a note.
func (f *Facts) excuse(found *hit) *manifest.Exception {
	exception := f.exceptionFor(found.Check, found.Subject)
	if exception == nil {
		return nil
	}
	if exception.IsOver(f.Now) {
		found.Notes = append(slices.Clip(found.Notes), fmt.Sprintf("Its exception ended on %s: %s", exception.Expires, exception.Reason))
		return nil
	}
	found.Notes = append(slices.Clip(found.Notes), fmt.Sprintf("The policy excuses it until %s: %s", exception.Expires, exception.Reason))
	if found.cause = because("excused", found.Check, found.Subject); found.binding {
		found.lowerTo(notice)
	}
	return exception
}

// isEnforced reports whether a demand's hit counts in full, so that it can stand for the same one from another source.
func (f *Facts) isEnforced(check string, found hit) bool {
	exception := f.exceptionFor(check, found.Subject)
	return found.atMost == 0 && !f.Now.Before(found.from) && (!found.binding || exception == nil || exception.IsOver(f.Now))
}
