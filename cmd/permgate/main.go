// Command permgate is the CI gate for what coding agents may do in a repository.
package main

import (
	"os"

	"github.com/permgate/permgate/pkg/cli"
)

func main() { os.Exit(cli.Main()) }
