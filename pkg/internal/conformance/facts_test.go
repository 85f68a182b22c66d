package conformance

import (
	"strings"
	"testing"

	"github.com/permgate/permgate/pkg/finding"
	"github.com/permgate/permgate/pkg/internal/agent/mcp"
	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/paths"
)

// Each part of permgate that judges a path must take the same ones for secrets.
func TestEveryPartKnowsTheSameSecrets(t *testing.T) {
	for _, place := range paths.SecretPlaces() {
		if !strings.HasPrefix(place, "~/") {
			continue
		}
		if rating := tier.Builtin().Path(false, place); rating.Tier != tier.Destructive {
			t.Errorf("reading %s is %v", place, rating)
		}
		if rating := tier.Builtin().Command("cat " + place); rating.Tier != tier.Destructive {
			t.Errorf("cat %s is %v", place, rating)
		}
		if _, broad := mcp.PathProblem(place, finding.Span{}); !broad {
			t.Errorf("a server may be given %s", place)
		}
		read := permission.Permission{Resource: permission.Filesystem, Level: permission.Read, Path: place}
		if got := read.Classified().Resource; got != permission.Credential {
			t.Errorf("to a skill, %s is %s", place, got)
		}
	}
}
