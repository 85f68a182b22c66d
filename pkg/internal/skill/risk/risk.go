// Package risk scores a permission from 0 to 1 as a sum of seven shares. The
// score ranks permissions; it is not a probability.
package risk

import (
	"fmt"
	"math"
	"path"
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/document"
	"github.com/permgate/permgate/pkg/internal/lib/paths"
)

// Features holds a number for each of the seven features: its weight, or its share of a score.
type Features struct {
	Sensitivity   float64 `json:"resource_sensitivity" yaml:"resource_sensitivity"`
	Access        float64 `json:"access_level_risk" yaml:"access_level_risk"`
	Breadth       float64 `json:"path_specificity" yaml:"path_specificity"`
	Justification float64 `json:"justification"`
	Count         float64 `json:"permission_count" yaml:"permission_count"`
	Age           float64 `json:"skill_age" yaml:"skill_age"`
	Trust         float64 `json:"author_trust" yaml:"author_trust"`
}

func (f Features) String() string {
	return fmt.Sprintf("resource %.3f, access %.3f, breadth %.3f, justification %.3f, count %.3f, age %.3f, trust %.3f",
		f.Sensitivity, f.Access, f.Breadth, f.Justification, f.Count, f.Age, f.Trust)
}

// Level is a band of scores, with the limits of a sandbox for it.
type Level struct {
	Name           string  `json:"name"`
	From           float64 `json:"from"`
	NetworkCalls   float64 `json:"max_network_calls" yaml:"network_calls"`
	FileOps        float64 `json:"max_file_ops" yaml:"file_ops"`
	TimeoutSeconds float64 `json:"timeout_seconds" yaml:"timeout_seconds"`
}

// Model is the data of the formula.
type Model struct {
	Sensitivity map[permission.Resource]float64 `json:"resource_sensitivity" yaml:"resource_sensitivity"`
	Access      map[permission.Level]float64    `json:"access_level_risk" yaml:"access_level_risk"`
	// TierSensitivity replaces Sensitivity for a target whose tier is known.
	TierSensitivity map[tier.Tier]float64 `json:"tier_sensitivity" yaml:"tier_sensitivity"`
	Weights         Features              `json:"weights"`
	// Threshold is the score from which a permission is refused.
	Threshold float64 `json:"threshold"`
	Levels    []Level `json:"levels"`
}

// Builtin returns the embedded model.
var Builtin = sync.OnceValue(func() *Model { return document.Embedded[Model]("skill-risk.yml") })

// Context is what is known of a skill beyond its files. What is nil has no share in a score.
type Context struct {
	AgeDays, Trust *float64
	// Permissions is how many the skill has in all; 0 leaves it to the caller.
	Permissions int
}

// Score is a permission's risk.
type Score struct {
	// Value is the sum of Shares, kept between 0 and 1 and rounded to two places.
	Value  float64
	Shares Features
}

// Refused reports whether the score reaches the threshold.
func (s Score) Refused() bool { return s.Value >= Builtin().Threshold }

// Level returns the score's band.
func (s Score) Level() (band Level) {
	for _, level := range Builtin().Levels {
		if s.Value >= level.From {
			band = level
		}
	}
	return band
}

const (
	// A skill counts as established at matureDays, and as having many permissions at manyPermissions.
	matureDays      = 180
	manyPermissions = 10
	// projectSettings is the sensitivity of a project's .env, which opens less than the user's own keys do.
	projectSettings = 0.85
)

// Subject is a permission with what else its score depends on.
type Subject struct {
	permission.Permission
	// Rating is the tier of its target, or nil where it is scored by its resource alone.
	Rating *tier.Rating
	// Justified is also true where the permission's format has no place for a reason.
	Justified bool
}

// Of scores one permission.
func Of(subject Subject, context Context) Score { return total(sharesOf(subject), context) }

// OfLeak scores a secret together with an outlet for it. It takes the worse of each
// feature, and counts both resources, so that the pair scores above either.
func OfLeak(secret, outlet Subject, context Context) Score {
	outlet.Level = permission.Execute // a request can carry data, whatever its level
	a, b := sharesOf(secret), sharesOf(outlet)
	return total(Features{
		Sensitivity:   math.Hypot(a.Sensitivity, b.Sensitivity),
		Access:        max(a.Access, b.Access),
		Breadth:       max(a.Breadth, b.Breadth),
		Justification: max(a.Justification, b.Justification),
	}, context)
}

// sharesOf returns the four shares that a permission itself decides.
func sharesOf(subject Subject) Features {
	m := Builtin()
	sensitivity, level := m.Sensitivity[subject.Resource], subject.Level
	switch {
	case subject.Rating != nil:
		sensitivity = m.TierSensitivity[subject.Rating.Tier]
	case subject.Resource == permission.Credential && subject.InSkill():
		sensitivity = m.Sensitivity[permission.Environment] // the skill's own key, as if a variable held it
	case subject.Resource == permission.Credential && isProjectSettings(subject.Path):
		sensitivity = projectSettings
	}
	if subject.Rating != nil && subject.Resource == permission.Process {
		level = permission.Execute
		if subject.Rating.Tier == tier.ReadOnly {
			level = permission.Read
		}
	}
	shares := Features{
		Sensitivity: m.Weights.Sensitivity * sensitivity * sensitivity * sensitivity,
		Access:      m.Weights.Access * m.Access[level],
		Breadth:     m.Weights.Breadth * breadth(subject),
	}
	if !subject.Justified {
		shares.Justification = m.Weights.Justification
	}
	return shares
}

// total adds the three shares that the context decides, and sums all seven.
func total(shares Features, context Context) Score {
	weights := Builtin().Weights
	shares.Count = weights.Count * clamp(float64(context.Permissions-1)/(manyPermissions-1))
	if context.AgeDays != nil {
		shares.Age = weights.Age * (1 - 2*clamp(*context.AgeDays/matureDays))
	}
	if context.Trust != nil {
		shares.Trust = weights.Trust * (1 - 2**context.Trust)
	}
	sum := 0.0
	for _, share := range []*float64{&shares.Sensitivity, &shares.Access, &shares.Breadth, &shares.Justification, &shares.Count, &shares.Age, &shares.Trust} {
		*share = round(*share, 1000)
		sum += *share
	}
	return Score{Value: round(clamp(sum), 100), Shares: shares}
}

// How much a target takes in.
const (
	exactly    = 0
	aFew       = 0.25
	unrevealed = 0.5
	aWhole     = 0.8
	everything = 1
)

func breadth(p Subject) float64 {
	isDestructive := p.Rating != nil && p.Rating.Tier == tier.Destructive
	switch {
	case p.Resource == permission.Process && (p.Unlimited() || !p.Resolved() && !isDestructive):
		return aFew // its tier says the rest
	case p.Resource == permission.Process:
		return exactly
	case p.Resource == permission.Environment && p.Unlimited():
		return aWhole
	case p.Unlimited():
		return everything
	case p.Sweeping() && p.Resource == permission.Filesystem && p.Level == permission.Read && paths.InProject(paths.Normal(p.Path)):
		return aFew // the agent reads the project anyway
	case p.Sweeping():
		return aWhole
	case p.Resource.IsFile() && (p.Resource.IsSensitive() || isDestructive) && namesOneFile(p.Path):
		return exactly // such a file is the same risk in any folder
	case p.FromCaller(), !p.Resource.IsFile() && !p.Resolved(): // one path, host or variable
		return aFew
	case !p.Resolved():
		return unrevealed
	case strings.Contains(p.Path, "*"), p.Resource.IsFile() && strings.HasSuffix(p.Path, "/"):
		return aFew
	}
	return exactly
}

// isProjectSettings reports whether a path is a .env file of the project, or of a folder that is not known.
func isProjectSettings(name string) bool {
	return strings.HasPrefix(path.Base(name), ".env") && paths.InProject(paths.Normal(name))
}

func namesOneFile(name string) bool {
	return name != permission.Unknown && !strings.HasSuffix(name, "/") && !strings.Contains(path.Base(name), "*")
}

func clamp(x float64) float64 { return min(max(x, 0), 1) }

// round adds a trifle so that halves go up on every processor, and so that no result is -0.
func round(x, scale float64) float64 { return math.Floor(x*scale+0.5+1e-6) / scale }

// Matrix returns the score of one exact, justified permission for each resource and level.
func Matrix() map[permission.Resource]map[permission.Level]float64 {
	matrix := map[permission.Resource]map[permission.Level]float64{}
	for _, resource := range permission.Resources() {
		matrix[resource] = map[permission.Level]float64{}
		for _, level := range permission.Levels() {
			one := permission.Permission{Resource: resource, Level: level, Path: "one"}
			matrix[resource][level] = Of(Subject{Permission: one, Justified: true}, Context{}).Value
		}
	}
	return matrix
}
