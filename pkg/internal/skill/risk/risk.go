// Package risk scores a permission from 0 to 1 as a sum of seven shares. The
// score ranks permissions; it is not a probability.
package risk

import (
	"fmt"
	"math"
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/lib/document"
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
	Weights     Features                        `json:"weights"`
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
)

// Of scores p. justified is also true where its format has no place for a reason.
func Of(p permission.Permission, justified bool, context Context) Score {
	m := Builtin()
	sensitivity := m.Sensitivity[p.Resource]
	shares := Features{
		Sensitivity: m.Weights.Sensitivity * sensitivity * sensitivity,
		Access:      m.Weights.Access * m.Access[p.Level],
		Breadth:     m.Weights.Breadth * breadth(p),
		Count:       m.Weights.Count * clamp(float64(context.Permissions-1)/(manyPermissions-1)),
	}
	if !justified {
		shares.Justification = m.Weights.Justification
	}
	if context.AgeDays != nil {
		shares.Age = m.Weights.Age * (1 - 2*clamp(*context.AgeDays/matureDays))
	}
	if context.Trust != nil {
		shares.Trust = m.Weights.Trust * (1 - 2**context.Trust)
	}
	sum := 0.0
	for _, share := range []*float64{&shares.Sensitivity, &shares.Access, &shares.Breadth, &shares.Justification, &shares.Count, &shares.Age, &shares.Trust} {
		*share = round(*share, 1000)
		sum += *share
	}
	return Score{Value: round(clamp(sum), 100), Shares: shares}
}

func breadth(p permission.Permission) float64 {
	switch {
	case p.Unlimited():
		return 1
	case p.Sweeping():
		return 0.8
	case !p.Resolved():
		return 0.5
	case p.Resource != permission.Process && (strings.Contains(p.Path, "*") || p.Resource.IsFile() && strings.HasSuffix(p.Path, "/")):
		return 0.25
	}
	return 0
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
			matrix[resource][level] = Of(permission.Permission{Resource: resource, Level: level, Path: "one"}, true, Context{}).Value
		}
	}
	return matrix
}
