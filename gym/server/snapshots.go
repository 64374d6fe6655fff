package server

import (
	"encoding/base64"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
)

func (c *connection) snapshot(request wire.Target) (any, error) {
	env, err := c.findForText(request.Env)
	if err == nil {
		err = c.borrow(env.task.Footprint(env.engine.Spec().Batch))
	}
	if err != nil {
		return nil, err
	}
	snapshot, err := env.engine.Snapshot()
	// Better to refuse now than when it is needed.
	if size := base64.StdEncoding.EncodedLen(len(snapshot)) + 100; size > c.MaxMessage {
		return nil, gym.Errorf(wire.MessageTooLarge, "restoring this snapshot would take a message of %d bytes, and one may have %d; use smaller batches",
			size, c.MaxMessage)
	}
	return wire.Saved{Snapshot: snapshot}, err
}

func (c *connection) restore(request wire.Restore) (any, error) {
	env, err := c.findForText(request.Env)
	if err != nil {
		return nil, err
	}
	env.aim()
	if err := env.engine.Restore(request.Snapshot, &env.frame.Result); err != nil {
		return nil, err
	}
	return env.frame.JSON(wire.VerbReset), nil
}
