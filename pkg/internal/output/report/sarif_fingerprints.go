package report

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/engine"
)

type sarifFingerprints struct {
	Subject string `json:"permgate/v1"`
	// Alert is the only fingerprint that code scanning reads. Left out, upload-sarif makes it from the
	// 100 characters that start the line. Findings on one line would share that, and an edit below would change it.
	Alert string `json:"primaryLocationLineHash"`
}

// fingerprints returns those of each cause, by its id. They rest on no position, and no two causes share an Alert.
func fingerprints(causes []engine.Cause) map[string]sarifFingerprints {
	// Causes with one subject are numbered in the order of their messages, which moving a line does not change.
	byMessage := func(a, b engine.Cause) int { return strings.Compare(a.Message, b.Message) }
	seen, all := map[string]int{}, map[string]sarifFingerprints{}
	for _, cause := range slices.SortedStableFunc(slices.Values(causes), byMessage) {
		// Which of a cause's findings is shown depends on their order, so take the least of them all.
		least := subjectDigest(cause.Finding)
		for _, other := range cause.Others {
			least = min(least, subjectDigest(other))
		}
		seen[least]++
		all[cause.Cause] = sarifFingerprints{subjectDigest(cause.Finding), fmt.Sprintf("%s:%d", least, seen[least])}
	}
	return all
}

func subjectDigest(found engine.Finding) string {
	sum := sha256.Sum256([]byte(found.Check + "\x00" + found.File + "\x00" + found.Subject))
	return fmt.Sprintf("%x", sum[:16])
}
