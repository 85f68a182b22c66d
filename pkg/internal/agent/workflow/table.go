package workflow

import (
	"path"
	"slices"
	"sync"

	"github.com/permgate/permgate/pkg/internal/agent/keys"
	"github.com/permgate/permgate/pkg/internal/lib/document"
)

// tables is policies/workflow-agents.yml, which explains each field.
type tables struct {
	Plain           patterns
	Actions         map[string]action
	Agents          map[string]client
	Agentic         keys.Table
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
	Inputs, Flags, Variables keys.Table
}

type patterns []string

func (p patterns) match(name string) bool {
	return slices.ContainsFunc(p, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

// The classes that only a workflow has.
const (
	credential keys.Class = "credential"
	opens      keys.Class = "opens"
)

// How many words a flag takes, if any.
const (
	takesOne  = "one"
	takesMany = "many"
)
