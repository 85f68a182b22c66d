package cli

import "github.com/spf13/cobra"

func sampleCommand(*app) *cobra.Command { return &cobra.Command{Use: "sample"} }
