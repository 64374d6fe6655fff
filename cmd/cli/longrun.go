package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/interrupt"
	"github.com/peekgym/peekgym/internal/memory"
)

// untilSignal returns a context that ends when the process is asked to finish up.
func untilSignal() context.Context {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// To listen for a hangup would undo nohup.
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, func() {
		// A later interrupt kills the process. But a closing terminal, or timeout(1), sends one signal twice.
		signal.Ignore(syscall.SIGHUP)
		time.AfterFunc(500*time.Millisecond, stop)
	})
	return ctx
}

// prepareLongRun keeps the process from being killed for its garbage, or for a warning to a pipe that has closed.
func prepareLongRun() {
	memory.Restrain()
	signal.Ignore(syscall.SIGPIPE)
}

// buildUntil is build that an interrupt cuts short, since a large model takes seconds to read.
func (c *taskChoice) buildUntil(ctx context.Context, name string, base gym.Options) (*gym.Task, error) {
	return interrupt.Abandon(ctx, func() (*gym.Task, error) { return c.build(name, base) })
}

func checkpointFlag(command *cobra.Command, period *time.Duration) {
	command.Flags().DurationVar(period, "checkpoint-every", agents.UsualCheckpointPeriod, "the `time` between a learner's checkpoints")
	command.PreRunE = func(*cobra.Command, []string) error {
		if *period <= 0 {
			return fmt.Errorf("--checkpoint-every must be above 0, not %s", *period)
		}
		return nil
	}
}
