package cli

import "github.com/spf13/cobra"

func skillCommand(*app) *cobra.Command { return &cobra.Command{Use: "skill"} }
