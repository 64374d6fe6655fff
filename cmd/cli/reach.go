package cli

import (
	"context"
	"time"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/interrupt"
)

// serverGrace is how long after an interrupt a server may take to give its snapshot.
const serverGrace = time.Second

// reach is source for a long run. It tries the server now, and lets no silence of the server's outlast an interrupt.
func (p *place) reach(ctx context.Context, task *gym.Task) (agents.Source, error) {
	source := p.source(ctx, task)
	if p.url == "" {
		return source, nil
	}
	open := func(batch gym.Batch) (gym.Env, error) {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		env, err := interrupt.Abandon(ctx, func() (gym.Env, error) { return source.Open(batch) })
		if err != nil {
			return nil, err
		}
		patience, cancel := interrupt.Grace(ctx, serverGrace)
		context.AfterFunc(patience, func() { _ = env.Close() })
		return impatient{env, cancel}, nil
	}
	env, err := open(gym.Batch{Lanes: 1})
	if err != nil {
		return agents.Source{}, err
	}
	return agents.Source{Task: task, Open: open}, env.Close()
}

// impatient is a server's environment that is closed when its context ends.
type impatient struct {
	gym.Env
	cancel context.CancelFunc
}

func (e impatient) Close() error {
	defer e.cancel()
	return e.Env.Close()
}
