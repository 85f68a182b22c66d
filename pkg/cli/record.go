package cli

import "github.com/spf13/cobra"

func recordCommand(*app) *cobra.Command { return &cobra.Command{Use: "record"} }
