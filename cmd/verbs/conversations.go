package verbs

import (
	"context"
	"time"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/server"
)

// Conversations returns the verbs that put the agents at a client's service.
func Conversations(roster agents.Roster) map[string]server.Conversation {
	t := team{roster}
	return map[string]server.Conversation{"train": t.train, "play": t.play, "bench": t.bench, "solve_aloud": solveAloud}
}

type team struct{ roster agents.Roster }

func sourceOf(d *server.Dialog, task *gym.Task) agents.Source {
	return agents.Source{Task: task, Open: func(batch gym.Batch) (gym.Env, error) { return d.Open(task, batch) }}
}

// keepInTouch sends a line of progress several times a second until ctx ends. Its answers are how a client interrupts.
func keepInTouch(ctx context.Context, d *server.Dialog, line func() string) {
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			// A failure ends ctx.
			_ = d.Tell("progress", map[string]any{"text": line()})
		}
	}
}

// outcome is the reply of long work, which may have something to show although it failed.
func outcome(ctx context.Context, fields map[string]any, failure error) map[string]any {
	if failure != nil && ctx.Err() == nil {
		fields["failure"] = gym.AsError(failure, gym.BadOption)
	}
	return fields
}
