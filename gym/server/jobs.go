package server

import (
	"context"
	"io"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
)

// Job answers a verb about a task, such as solve.
type Job struct {
	// Run may take long: ctx ends if the client leaves. Its arguments are JSON, or empty, and its reply must marshal to an object.
	Run func(ctx context.Context, task *gym.Task, arguments []byte) (any, error)
	// Footprint, if set, estimates the bytes that Run takes.
	Footprint func(*gym.Task) int
}

// incoming is what the socket's reader gave.
type incoming struct {
	form    int
	message io.Reader
	err     error
}

func (c *connection) read() incoming {
	form, message, err := c.socket.NextReader()
	return incoming{form, message, err}
}

// next waits for the next request, which a job may have begun to read.
func (c *connection) next() incoming {
	if early := c.early; early != nil {
		c.early = nil
		return <-early
	}
	c.await()
	return c.read()
}

func (c *connection) run(job Job, text []byte) (any, error) {
	var request wire.Job
	if err := wire.Decode(text, &request); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(c.stopping, c.MaxSolve,
		gym.Errorf(wire.SolveTimeout, "this server allows a solve %v, waiting included", c.MaxSolve))
	defer cancel()
	// Only a read can tell that the client has left.
	early := make(chan incoming, 1)
	c.early = early
	go func() {
		in := c.read()
		if early <- in; in.err != nil {
			cancel()
		}
	}()
	select {
	case c.jobs <- struct{}{}:
		defer func() { <-c.jobs }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	task, err := c.build(request.TaskRef)
	if err == nil && job.Footprint != nil {
		err = c.borrow(job.Footprint(task))
	}
	if err != nil {
		return nil, err
	}
	return job.Run(ctx, task, request.Arguments)
}
