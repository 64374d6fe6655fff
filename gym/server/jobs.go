package server

import (
	"context"
	"io"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
)

// Job answers a verb about a task, such as solve. It may take long: ctx ends if the client leaves.
// Its arguments are JSON, or empty, and its reply must marshal to an object.
type Job func(ctx context.Context, task *gym.Task, arguments []byte) (any, error)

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
	ctx, cancel := context.WithCancel(context.Background())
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
	task, err := c.Catalog.Task(request.Task, request.Options)
	if err != nil {
		return nil, err
	}
	return job(ctx, task, request.Arguments)
}
