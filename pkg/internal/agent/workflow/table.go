package workflow

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/permgate/permgate/pkg/internal/code/tier"
	"github.com/permgate/permgate/pkg/internal/lib/collect"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// tables is policies/workflow-agents.yml, which explains each field.
type tables struct {
	Plain           patterns
	Actions         map[string]action
	Agents          map[string]client
	Agentic         groups
	AgenticDefaults struct{ Outputs, Hosts patterns } `yaml:"agenticDefaults"`
}

var table = sync.OnceValue(func() *tables { return document.Embedded[tables]("workflow-agents.yml") })

type action struct {
	Agent string
	// ChecksActor says that it refuses a sender without write access.
	ChecksActor bool `yaml:"checksActor"`
	// Now is its name since it moved.
	Now string
}

type client struct {
	Programs, Prepares       []string
	Idle                     patterns
	Inputs, Flags, Variables groups
}

type patterns []string

func (p patterns) match(name string) bool {
	return slices.ContainsFunc(p, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

type class string

const (
	unknown    class = ""
	harmless   class = "harmless"
	credential class = "credential"
	readByCode class = "read"
	grants     class = "grants"
	lifts      class = "lifts"
	opens      class = "opens"
	guards     class = "guards"
	limits     class = "limits"
)

type arity string

const (
	takesOne  arity = "one"
	takesMany arity = "many"
)

type group struct {
	Names  patterns
	When   []string
	Class  class
	Takes  arity
	List   bool
	Tier   tier.Tier
	Effect string
}

type groups []group

// named returns the first group with a name, whatever the value.
func (all groups) named(name string) group {
	found, _ := collect.First(all, func(g group) bool { return g.Names.match(name) })
	return found
}

func (all groups) classify(name, value string) group {
	found, _ := collect.First(all, func(g group) bool {
		return g.Names.match(name) && (g.When == nil || slices.Contains(g.When, strings.TrimSpace(value)))
	})
	return found
}
