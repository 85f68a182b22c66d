//go:build !noservice

package cli

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/permgate/permgate/pkg/internal/service"
)

// serviceCommands returns the commands that a build with the tag noservice leaves out.
func serviceCommands(a *app) []*cobra.Command {
	return []*cobra.Command{serveCommand(a), mcpCommand(a)}
}

func serveCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve a page to paste a configuration into, a JSON API and MCP",
		Long: `Serve a page to paste a configuration into, a JSON API and an MCP server.

It answers from each request alone: it reads no file, starts no program and stores nothing.
It has no login and no TLS, so put a proxy in front of it before you open it to a network.`,
		Example: `  permgate serve
  permgate serve --listen :8080 --allow-host permgate.example.com`,
		Args: cobra.NoArgs,
	}
	var callers service.Callers
	address := command.Flags().String("listen", "127.0.0.1:8080", "the `ADDRESS` to listen on; port 0 takes a free one")
	command.Flags().StringArrayVar(&callers.Hosts, "allow-host", nil, "also answer under this host `NAME` (repeatable)")
	command.Flags().StringArrayVar(&callers.Origins, "allow-origin", nil, "also answer pages of this `ORIGIN`, such as https://example.com (repeatable)")
	command.RunE = func(*cobra.Command, []string) error {
		if err := callers.Validate(); err != nil {
			return err
		}
		ctx := untilStopped(a.ctx)
		listener, err := net.Listen("tcp", *address)
		if err != nil {
			return fmt.Errorf("%w; choose another address with --listen", err)
		}
		host, _, _ := net.SplitHostPort(*address)
		if host == "" || net.ParseIP(host).IsUnspecified() {
			host = "localhost"
		}
		callers.Hosts = append(callers.Hosts, host)
		if os.Getenv("GOMEMLIMIT") == "" {
			debug.SetMemoryLimit(128 << 20) // the collector then keeps up with the largest requests
		}
		handler := service.Handler(currentVersion(), callers)
		_, port, _ := net.SplitHostPort(listener.Addr().String())
		// a.stdout is flushed only when the command ends.
		fmt.Printf("permgate is at http://%s/ (Ctrl-C stops it)\n", net.JoinHostPort(host, port))
		return service.Serve(ctx, listener, handler)
	}
	return command
}

func mcpCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Serve MCP on standard input and output, with check for this repository",
		Long: `Serve MCP on standard input and output, for a client that starts this command.

Its check tool judges the repository, or an edit that the agent proposes. Every tool only reads, and none approves.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return service.ServeMCP(untilStopped(a.ctx), currentVersion(), a.target)
		},
	}
	a.manifestFlag(command)
	a.policyFlag(command)
	a.repositoryFlag(command)
	return command
}

// untilStopped ends at the first interrupt or SIGTERM. A second one ends the program at once.
func untilStopped(ctx context.Context) context.Context {
	ctx, release := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, release)
	return ctx
}
