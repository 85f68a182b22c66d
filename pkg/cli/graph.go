package cli

import "github.com/spf13/cobra"

func graphCommand(*app) *cobra.Command { return &cobra.Command{Use: "graph"} }
