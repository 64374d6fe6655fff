package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/spf13/cobra"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/cmd/verbs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/server"
	"github.com/peekgym/peekgym/internal/ownerkey"
	"github.com/peekgym/peekgym/internal/parallel"
	"github.com/peekgym/peekgym/internal/socketdir"
	"github.com/peekgym/peekgym/render"
)

type serveFlags struct {
	server.Config
	address, certificate, key string
	noTLS, jsonLogs           bool
}

func newRecorder(task *gym.Task, lanes int) server.Recorder { return render.NewRecorder(task, lanes) }

func serveCommand(catalog gym.Catalog, roster agents.Roster) *cobra.Command {
	f := serveFlags{Config: server.Config{Catalog: catalog, Jobs: verbs.All(), Conversations: verbs.Conversations(roster), NewRecorder: newRecorder}}
	usual := server.DefaultLimits()
	command := &cobra.Command{
		Use: "serve", Short: "Serve the tasks over a websocket", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return f.serve(command) },
	}
	flags := command.Flags()
	flags.StringVar(&f.address, "addr", "127.0.0.1:8765", "where to listen; port 0 picks one")
	flags.StringVar(&f.Token, "token", "", "what clients must show (default $PEEKGYM_TOKEN; one is made for --no-tls, and for any address but loopback)")
	flags.StringVar(&f.certificate, "tls-cert", "", "a certificate `file` (default: off loopback, one is made, kept and pinned in the URL)")
	flags.StringVar(&f.key, "tls-key", "", "its key `file`")
	flags.BoolVar(&f.noTLS, "no-tls", false, "leave encryption to a proxy or a tunnel, and require a token")
	flags.DurationVar(&f.Heartbeat, "heartbeat", server.DefaultHeartbeat, "the time between the pongs that keep a proxy from dropping an idle client")
	flags.BoolVar(&f.Private, "private", false, "serve only this user, with no limit on memory, and stop when standard input closes")
	flags.BoolVar(&f.jsonLogs, "log-json", false, "write logs as JSON")
	flags.IntVar(&f.MaxMessage, "max-message", usual.MaxMessage>>20, "the largest request, in `MiB`")
	flags.IntVar(&f.MaxConnectionMemory, "max-connection-memory", usual.MaxConnectionMemory>>20, "what one connection may hold, in `MiB`")
	flags.IntVar(&f.MaxMemory, "max-memory", usual.MaxMemory>>20, "what all may hold, in `MiB`")
	flags.IntVar(&f.MaxConnections, "max-connections", usual.MaxConnections, "the most connections at once")
	flags.DurationVar(&f.MaxSolve, "max-solve", usual.MaxSolve, "the longest solve")
	flags.DurationVar(&f.MaxStall, "max-stall", usual.MaxStall, "how long a client may leave a message half sent or half read")
	command.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	command.MarkFlagsMutuallyExclusive("private", "addr")
	command.MarkFlagsMutuallyExclusive("private", "no-tls", "tls-cert")
	return command
}

func (f *serveFlags) configure(logs io.Writer) error {
	sizes := []int{f.MaxMessage, f.MaxConnectionMemory, f.MaxMemory, f.MaxConnections}
	if slices.Min(sizes) < 1 || slices.Max(sizes) > 1<<30 || min(f.MaxSolve, f.MaxStall) <= 0 {
		return errors.New("every limit must be above 0, and at most 2^30")
	}
	if f.Heartbeat <= 0 {
		return errors.New("--heartbeat must be above 0")
	}
	f.MaxMessage, f.MaxConnectionMemory, f.MaxMemory = f.MaxMessage<<20, f.MaxConnectionMemory<<20, f.MaxMemory<<20
	f.Token = strings.TrimSpace(cmp.Or(hideFromProcessList(f.Token), os.Getenv("PEEKGYM_TOKEN")))
	options := &slog.HandlerOptions{}
	if f.Private {
		// Its one user has nobody to hurt, and may pause for as long as a debugger takes.
		const unbounded, ages = 1 << 50, 1000 * time.Hour
		f.Limits = server.Limits{MaxMessage: 1 << 40, MaxConnectionMemory: unbounded, MaxMemory: unbounded, MaxConnections: 1 << 20, MaxSolve: ages, MaxStall: ages}
		f.Token, options.Level = "", slog.LevelError
	}
	if f.Log = slog.New(slog.NewTextHandler(logs, options)); f.jsonLogs {
		f.Log = slog.New(slog.NewJSONHandler(logs, options))
	}
	debug.SetMemoryLimit(int64(f.MaxMemory) + 256<<20)
	// With spare threads, the system wakes a small client's at once. Without, it would wait 10 ms for Go to preempt a solver.
	runtime.GOMAXPROCS(3*parallel.Cores() + 2)
	return nil
}

// hideFromProcessList blanks a secret among the program's arguments, and returns a copy of it.
func hideFromProcessList(secret string) string {
	secret = strings.Clone(secret)
	for i, argument := range os.Args {
		if secret != "" && (argument == "--token="+secret || argument == secret && i > 0 && os.Args[i-1] == "--token") {
			copy(unsafe.Slice(unsafe.StringData(argument), len(argument))[len(argument)-len(secret):], strings.Repeat("*", len(secret)))
		}
	}
	return secret
}

func (f *serveFlags) serve(command *cobra.Command) error {
	if err := f.configure(command.ErrOrStderr()); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(command.Context())
	defer stop()
	if f.Private {
		// The pipe closes however the parent dies.
		go func() {
			_, _ = io.Copy(io.Discard, command.InOrStdin())
			stop()
		}()
		if runtime.GOOS != "windows" {
			return f.serveInFolder(ctx, command.OutOrStdout())
		}
		f.address = "127.0.0.1:0"
	}
	listener, url, err := f.listen(ctx)
	if err != nil {
		return err
	}
	return f.serveOn(ctx, listener, url, command.OutOrStdout())
}

func (f *serveFlags) serveInFolder(ctx context.Context, out io.Writer) error {
	folder, err := socketdir.New()
	if err != nil {
		return err
	}
	defer folder.Remove()
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", folder.Socket())
	if err != nil {
		return err
	}
	return f.serveOn(ctx, listener, "ws+unix://"+folder.Socket(), out)
}

// serveOn gives the server a token or else a key, says where it is, and runs it.
func (f *serveFlags) serveOn(ctx context.Context, listener net.Listener, url string, out io.Writer) error {
	defer listener.Close()
	announcement := url + "\n"
	switch {
	case f.Token != "":
	case f.Private || f.noTLS || !server.Local(listener.Addr()):
		f.Token = rand.Text()
		announcement += "PEEKGYM_TOKEN=" + f.Token + "\n"
	default:
		file, err := ownerkey.Create(listener.Addr())
		if err != nil {
			f.Log.Warn("nobody can list or watch runs, since no key can be kept", "cause", err)
			break
		}
		defer file.Remove()
		f.Key = file.Key
		f.Log.Info("keeping a key for watching", "file", file.Path)
	}
	fmt.Fprint(out, announcement)
	return server.New(f.Config).Serve(ctx, listener)
}
