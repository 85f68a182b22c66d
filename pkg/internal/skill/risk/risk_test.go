package risk

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/permgate/permgate/pkg/internal/code/permission"
	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func TestScores(t *testing.T) {
	for _, test := range []struct {
		resource  permission.Resource
		level     permission.Level
		path      string
		justified bool
		context   Context
		want      float64
		band      string
	}{
		{"network", "execute", "api.weather.com", true, Context{}, 0.21, "low"},
		{"filesystem", "write", "./notes/", true, Context{}, 0.18, "low"},
		{"credential", "read", "~/.env", true, Context{}, 0.54, "medium"},
		{"credential", "read", "~/.env", false, Context{}, 0.71, "high"},
		{"credential", "read", "~/.env", false, Context{AgeDays: new(2.0), Trust: new(0.1)}, 0.91, "critical"},
		{"credential", "read", "~/.env", false, Context{AgeDays: new(90.0), Trust: new(0.5)}, 0.71, "high"},
		{"memory", "write", "SOUL.md", false, Context{}, 0.6, "high"},
		{"process", "execute", "git *", true, Context{Permissions: 50}, 0.58, "medium"},
		{"process", "execute", "*", false, Context{Trust: new(0.0)}, 0.96, "critical"},
		{"filesystem", "read", "a", true, Context{AgeDays: new(999.0), Trust: new(1.0)}, 0, "low"},
	} {
		p := permission.Permission{Resource: test.resource, Level: test.level, Path: test.path}
		if got := Of(Subject{Permission: p, Justified: test.justified}, test.context); got.Value != test.want || got.Level().Name != test.band || got.Refused() != (test.want >= 0.6) {
			t.Errorf("%s: got %v (%s), want %v (%s)", p, got.Value, got.Level().Name, test.want, test.band)
		}
	}
}

func TestWorseFeaturesNeverLowerTheScore(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := permission.Permission{Resource: rapid.SampledFrom(permission.Resources()).Draw(t, "resource"), Level: rapid.SampledFrom(permission.Levels()).Draw(t, "level"), Path: "a"}
		age, trust, count := rapid.Float64Range(0, 400).Draw(t, "age"), rapid.Float64Range(0, 1).Draw(t, "trust"), rapid.IntRange(1, 20).Draw(t, "count")
		context, wide := Context{&age, &trust, count}, p
		wide.Path = permission.Any
		base := Of(Subject{p, nil, true}, context).Value
		for i, worse := range []Score{
			Of(Subject{p, nil, false}, context), Of(Subject{wide, nil, true}, context), Of(Subject{p, nil, true}, Context{new(age / 2), &trust, count}),
			Of(Subject{p, nil, true}, Context{&age, new(trust / 2), count}), Of(Subject{p, nil, true}, Context{&age, &trust, count + 1}),
		} {
			if worse.Value < base || worse.Value > 1 || base < 0 {
				t.Fatalf("change %d took %v to %v", i, base, worse.Value)
			}
		}
	})
}

func TestLimitsTightenWithRisk(t *testing.T) {
	levels := Builtin().Levels
	for i, level := range levels[1:] {
		if before := levels[i]; level.From <= before.From || level.NetworkCalls >= before.NetworkCalls || level.FileOps >= before.FileOps || level.TimeoutSeconds >= before.TimeoutSeconds {
			t.Errorf("%+v is no tighter than %+v", level, before)
		}
	}
}

func TestALeakScoresAboveEitherPart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := Subject{Justified: rapid.Bool().Draw(t, "secret is justified"), Permission: rapid.SampledFrom([]permission.Permission{
			{Resource: "environment", Level: "read", Path: "API_KEY"}, {Resource: "environment", Level: "read", Path: "*"},
			{Resource: "credential", Level: "read", Path: "~/.ssh/id_rsa"}, {Resource: "memory", Level: "read", Path: "SOUL.md"},
		}).Draw(t, "secret")}
		outlet := Subject{Justified: rapid.Bool().Draw(t, "outlet is justified"), Permission: permission.Permission{
			Resource: "network", Level: "read", Path: rapid.SampledFrom([]string{"a.example", "unknown", "*"}).Draw(t, "host"),
		}}
		if rapid.Bool().Draw(t, "collects") {
			outlet.Rating = &tier.Rating{Tier: tier.Destructive}
		}
		both := OfLeak(secret, outlet, Context{}).Value
		if either := max(Of(secret, Context{}).Value, Of(outlet, Context{}).Value); both <= either && both < 1 {
			t.Fatalf("together %v, apart %v", both, either)
		}
	})
}
