package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// choice is a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

func (c *choice) String() string { return c.value }

func (c *choice) Type() string { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("use one of %s", strings.Join(c.allowed, ", "))
	}
	c.value = value
	return nil
}

// choiceFlag adds a flag whose default is the first of allowed.
func choiceFlag(command *cobra.Command, name, usage string, allowed ...string) *string {
	flag := &choice{value: allowed[0], allowed: allowed}
	command.Flags().Var(flag, name, usage)
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
	return &flag.value
}

// formatFlag adds --format, whose default is the first of formats.
func formatFlag(command *cobra.Command, formats ...string) *string {
	return choiceFlag(command, "format", "the output format", formats...)
}

func (a *app) manifestFlag(command *cobra.Command) {
	command.Flags().StringVar(&a.target.Manifest, "manifest", "", "the manifest (default .permgate.yml)")
	_ = command.MarkFlagFilename("manifest", "yml", "yaml")
}

func (a *app) policyFlag(command *cobra.Command) {
	command.Flags().StringVar(&a.target.Policy, "policy", "", "an organisation's policy file, which the manifest cannot weaken")
	_ = command.MarkFlagFilename("policy", "yml", "yaml")
}

func (a *app) repositoryFlag(command *cobra.Command) {
	command.Flags().StringVar(&a.target.Repository, "repository", "", "the OWNER/NAME whose exceptions in the policy apply")
}
