package server

import (
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/footprint"
)

func (c *connection) snapshot(request wire.Target) (any, error) {
	env, err := c.find(request.Env)
	if err == nil {
		err = env.checkSettled()
	}
	if err == nil {
		err = c.borrow(2 * footprint.Of(env.engine, env.task))
	}
	if err != nil {
		return nil, err
	}
	snapshot, err := env.engine.Snapshot()
	if err != nil {
		return nil, err
	}
	saved := wire.Saved{Snapshot: snapshot}
	return saved, c.checkRestorable(env, saved)
}

// checkRestorable refuses now what could not be restored when it is needed.
func (c *connection) checkRestorable(env *hosted, saved wire.Saved) error {
	message := footprint.JSON(wire.Restore{Saved: saved})
	if message > c.MaxMessage {
		return gym.Errorf(wire.MessageTooLarge, "restoring this snapshot would take a message of %d bytes, and one may have %d; use smaller batches",
			message, c.MaxMessage)
	}
	needed := c.held - c.borrowed + readingSize(message) + restoringSize(saved) + env.replySize()
	if limit := min(c.MaxConnectionMemory, c.MaxMemory); needed > limit {
		return gym.Errorf(wire.ConnectionMemory, "restoring this snapshot would take about %d MiB, and a connection may hold %d MiB; use smaller batches",
			mebibytes(needed), mebibytes(limit))
	}
	return nil
}

// restoringSize covers the snapshot, and the lanes that are checked before they replace the present ones.
func restoringSize(saved wire.Saved) int { return 5 * len(saved.Snapshot) / 2 }

func (c *connection) restore(request wire.Restore) (any, error) {
	env, err := c.findForText(request.Env)
	if err == nil {
		err = env.checkSettled()
	}
	if err == nil {
		err = c.borrow(restoringSize(request.Saved))
	}
	if err != nil {
		return nil, err
	}
	env.chooseFilmedLanes()
	if err := env.engine.Restore(request.Snapshot, &env.frame.Result); err != nil {
		return nil, err
	}
	return env.frame.JSON(wire.VerbReset), nil
}
