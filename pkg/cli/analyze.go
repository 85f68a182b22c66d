package cli

import "github.com/spf13/cobra"

func analyzeCommand(*app) *cobra.Command { return &cobra.Command{Use: "analyze"} }
