package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/engine/manifest"
	"github.com/permgate/permgate/pkg/internal/engine/review"
)

// editsOfUnreadFiles is the part of manifest-changed for the files that could not be compared
// by effect, as they are excluded or broken. Their entries take effect once they are read.
func editsOfUnreadFiles(facts *Facts, compared map[string]bool) []hit {
	now, then := facts.Manifest.ByFile(), facts.Base.Manifest.ByFile()
	keys := slices.Concat(slices.Collect(maps.Keys(now)), slices.Collect(maps.Keys(then)))
	slices.Sort(keys)
	var hits []hit
	for _, key := range slices.Compact(keys) {
		if compared[key] {
			continue
		}
		if entry := firstUnproven(now[key], then[key]); entry != nil {
			span := facts.Manifest.SectionSpan(key, entry.Section)
			hits = append(hits, loosening(span, entry.Subject(), fmt.Sprintf(
				"this change edits the entry for %s in %s, a file that is excluded or cannot be read, so it may loosen the gate later", entry.Subject(), key)))
		}
	}
	return hits
}

// firstUnproven returns an entry that keeps now from being then with fewer approvals or stricter reviews, or nil.
func firstUnproven(now, then []*manifest.Entry) *manifest.Entry {
	byText := &review.File{File: &agent.File{}}
	for _, old := range then {
		if len(now) > 0 && byText.KeyOf(now[0]) == byText.KeyOf(old) {
			entry := now[0]
			sameScripts := slices.EqualFunc(entry.Scripts, old.Scripts, agent.Script.Same)
			if old.Guard && !entry.Guard || !sameScripts || looserReview(entry, []*manifest.Entry{old}) != "" {
				return entry
			}
			now = now[1:]
		} else if mayExcept := strings.Contains(old.Rule, "!"); review.IsGuard(old) || mayExcept {
			return old
		}
	}
	if len(now) > 0 {
		return now[0]
	}
	return nil
}
