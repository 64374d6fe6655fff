package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/peekgym/peekgym/agents/verbs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/server"
)

type serveFlags struct {
	server.Config
	address string
}

func serveCommand(catalog gym.Catalog) *cobra.Command {
	f := serveFlags{Config: server.Config{Catalog: catalog, Jobs: verbs.All()}}
	command := &cobra.Command{
		Use: "serve", Short: "Serve the tasks over a websocket", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return f.serve(command) },
	}
	flags := command.Flags()
	flags.StringVar(&f.address, "addr", "127.0.0.1:8765", "where to listen; port 0 picks one")
	flags.StringVar(&f.Token, "token", "", "what clients must show (default $PEEKGYM_TOKEN, which process lists do not show)")
	flags.BoolVar(&f.Private, "private", false, "serve only this user, and stop when standard input closes")
	return command
}

func (f *serveFlags) serve(command *cobra.Command) error {
	ctx, stop := context.WithCancel(command.Context())
	defer stop()
	f.Log = slog.New(slog.NewTextHandler(command.ErrOrStderr(), nil))
	f.Token = cmp.Or(f.Token, os.Getenv("PEEKGYM_TOKEN"))
	network, scheme := "tcp", "ws"
	if f.Private {
		// The pipe closes however the parent dies.
		go func() {
			_, _ = io.Copy(io.Discard, command.InOrStdin())
			stop()
		}()
		f.address, f.Token = "127.0.0.1:0", ""
		if runtime.GOOS != "windows" {
			folder, err := socketFolder()
			if err != nil {
				return err
			}
			defer os.RemoveAll(folder)
			network, scheme, f.address = "unix", "ws+unix", filepath.Join(folder, "socket")
		}
	}
	listener, err := new(net.ListenConfig).Listen(ctx, network, f.address)
	if err != nil {
		return err
	}
	defer listener.Close()
	announcement := fmt.Sprintf("%s://%s\n", scheme, listener.Addr())
	if f.Token == "" && (f.Private || !server.Local(listener.Addr())) {
		f.Token = rand.Text()
		announcement += "PEEKGYM_TOKEN=" + f.Token + "\n"
	}
	fmt.Fprint(command.OutOrStdout(), announcement)
	return server.New(f.Config).Serve(ctx, listener)
}

// socketFolder makes a folder that only this user can enter, with a path short enough for a socket.
func socketFolder() (string, error) {
	parent := os.TempDir()
	if len(parent) > 70 || !filepath.IsAbs(parent) {
		parent = "/tmp"
	}
	return os.MkdirTemp(parent, "peekgym-")
}
