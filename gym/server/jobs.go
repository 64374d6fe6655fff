package server

import (
	"context"
	"io"
	"time"

	"github.com/gorilla/websocket"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/footprint"
)

// Job answers a verb about a task, such as solve.
type Job struct {
	// Run may take long: ctx ends if the client leaves. It takes memory through [gym.ReserveOf].
	// Its arguments are JSON, or empty, and its reply must marshal to an object, or be a [wire.Arrays].
	// Once it has succeeded, nothing but the reply may use the task.
	Run func(ctx context.Context, task *gym.Task, arguments []byte) (any, error)
	// Prompt jobs do not wait for one of the server's places. Any long work of theirs must limit itself.
	Prompt bool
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
	if err := c.borrow(3 * len(request.Arguments)); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(c.stopping, c.MaxSolve,
		gym.Errorf(wire.SolveTimeout, "this server allows a solve %v, waiting included", c.MaxSolve))
	defer cancel()
	c.early = make(chan incoming, 1)
	go c.cancelOnLeaving(ctx, cancel, c.early)
	if !job.Prompt {
		select {
		case c.jobs <- struct{}{}:
			defer func() { <-c.jobs }()
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	task, _, err := c.build(request.TaskRef, false)
	if err != nil {
		return nil, err
	}
	before := c.borrowed
	reply, err := job.Run(gym.WithReserve(ctx, c.borrow), task, request.Arguments)
	c.giveBack(c.borrowed - before - footprint.Of(reply, task))
	if err == nil {
		c.expectMoreJobs()
	}
	return reply, err
}

// cancelOnLeaving ends a job if its client leaves. A read shows that, unless it finds
// the next request. After that only a write can, and a pong asks for no answer.
func (c *connection) cancelOnLeaving(ctx context.Context, cancel context.CancelFunc, early chan<- incoming) {
	defer cancel()
	in := c.read()
	early <- in
	for err := in.err; err == nil; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(100 * time.Millisecond):
			err = c.socket.WriteControl(websocket.PongMessage, nil, time.Now().Add(c.MaxStall))
		}
	}
}
