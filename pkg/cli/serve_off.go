//go:build noservice

package cli

import "github.com/spf13/cobra"

// serviceCommands is empty in the Action's build, which then compiles none of the service's libraries.
func serviceCommands(*app) []*cobra.Command { return nil }
