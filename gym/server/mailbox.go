package server

import (
	"runtime"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/poll"
)

// Python has no memory barriers, so only amd64's strict ordering lets it wait without the socket.
const mayPollMailbox = runtime.GOARCH == "amd64"

// await returns when the socket may have a request. Until then it answers the latest mailbox.
func (c *connection) await() {
	env := c.latest
	if env == nil {
		c.poller.Await(poll.Brief, nil)
		return
	}
	patience := poll.Brief
	if env.guest != nil {
		patience = poll.Patient
	}
	for c.latest != nil && c.poller.Await(patience, c.checkMail) {
		posted := env.posted.Load()
		if posted&1 != 0 {
			env.polling.Store(0)
			c.poller.Await(poll.Brief, nil)
			return
		}
		// A refusal has to cross the socket, so it waits for the ring.
		_, c.undelivered = c.guarded(func() ([]byte, error) { return nil, c.collect(env, posted/2) })
		if c.undelivered != nil {
			break
		}
	}
	if c.latest != nil {
		env.polling.Store(0)
	}
}

// hasMail tells the client that its mailbox is watched, and looks in it.
func (c *connection) hasMail() bool {
	env := c.latest
	if env.polling.Load() == 0 {
		env.polling.Store(1)
	}
	return env.posted.Load()/2 != env.answered.Load()
}

// collect takes the posted step, unless it has been taken.
func (c *connection) collect(env *hosted, id uint32) error {
	if env.answered.Load() == id {
		return nil
	}
	c.target = env.id
	if _, err := env.answerStep(wire.Header{Verb: wire.VerbStep, ID: id}); err != nil {
		return err
	}
	env.answered.Store(id)
	return nil
}

func (c *connection) ring(header wire.Header) ([]byte, error) {
	if err := c.request.finish(); err != nil {
		return nil, err
	}
	if err := c.undelivered; err != nil {
		c.undelivered = nil
		c.withdraw(header.Env)
		return nil, err
	}
	env, err := c.find(header.Env)
	if err != nil {
		return nil, err
	}
	if env.mailbox == nil {
		return nil, gym.Errorf(wire.BadRequest, "environment %d has no mailbox", env.id)
	}
	if err := c.collect(env, header.ID); err != nil {
		c.withdraw(env.id)
		return nil, err
	}
	// A batch that takes several threads needs the client's core too.
	if mayPollMailbox && env.engine.Threads() == 1 {
		c.latest = env
	}
	return env.frame.Memory[:wire.HeaderSize], nil
}

// withdraw removes a refused post, so that it is not taken again.
func (c *connection) withdraw(id uint32) {
	if env := c.envs[id]; env != nil && env.mailbox != nil {
		env.posted.Store(2 * env.answered.Load())
	}
}
