package server

import (
	"maps"
	"slices"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/footprint"
	"github.com/peekgym/peekgym/internal/settings"
)

type handler func(c *connection, text []byte) (any, error)

var verbs = map[string]handler{
	"list":     verb((*connection).list),
	"make":     verb((*connection).make),
	"reset":    verb((*connection).reset),
	"step":     verb((*connection).step),
	"close":    verb((*connection).close),
	"snapshot": verb((*connection).snapshot),
	"restore":  verb((*connection).restore),
	"render":   verb((*connection).render),
	"trace":    verb((*connection).trace),
	"live":     verb((*connection).live),
	"watch":    verb((*connection).watch),
}

func verb[Request any](answer func(*connection, Request) (any, error)) handler {
	return func(c *connection, text []byte) (any, error) {
		var request Request
		if err := wire.Decode(text, &request); err != nil {
			return nil, err
		}
		return answer(c, request)
	}
}

func (c *connection) answer(name string, text []byte) (any, error) {
	if handle, ok := verbs[name]; ok {
		return handle(c, text)
	}
	if job, ok := c.Jobs[name]; ok {
		return c.run(job, text)
	}
	if talk, ok := c.Conversations[name]; ok {
		return c.converse(talk, text)
	}
	known := slices.Concat(slices.Sorted(maps.Keys(verbs)), slices.Sorted(maps.Keys(c.Jobs)))
	return nil, gym.Errorf(wire.UnknownVerb, "%s", settings.Unknown("verb", name, known)).In("verb")
}

func (c *connection) find(id uint32) (*hosted, error) {
	env, ok := c.envs[id]
	if !ok {
		return nil, gym.Errorf(wire.UnknownEnv, "this connection has no environment %d", id).In("env")
	}
	c.target = id
	return env, nil
}

// findForText also borrows for a reply that spells the environment out, since a refusal must come before any change.
func (c *connection) findForText(id uint32) (*hosted, error) {
	env, err := c.find(id)
	if err != nil {
		return nil, err
	}
	return env, c.borrow(env.replySize())
}

func (c *connection) list(wire.Envelope) (any, error) {
	tasks, err := c.Catalog.List()
	return wire.Tasks{Tasks: tasks}, err
}

func (c *connection) reset(request wire.Reset) (any, error) {
	env, err := c.findForText(request.Env)
	if err == nil {
		err = env.checkText()
	}
	if err == nil {
		err = env.reset(request.ResetArguments)
	}
	if err != nil {
		return nil, err
	}
	return env.frame.JSON(wire.VerbReset), nil
}

func (c *connection) step(request wire.Step) (any, error) {
	env, err := c.findForText(request.Env)
	if err == nil {
		err = env.checkText()
	}
	if err == nil {
		err = wire.DecodeActions(env.actions.Values(), request.Actions, env.engine.Spec())
	}
	if err == nil {
		err = env.step()
	}
	if err != nil {
		return nil, err
	}
	return env.frame.JSON(wire.VerbStep), nil
}

func (c *connection) trace(request wire.Target) (any, error) {
	env, err := c.find(request.Env)
	if err != nil {
		return nil, err
	}
	if env.trace == nil {
		return nil, gym.Errorf(wire.BadRequest, `only an environment that was made with "trace": true has a trace`)
	}
	// The columns hold what the moments do, and the observations, in lists that double as they grow.
	if err := c.borrow(4 * footprint.Of(env.trace, env.task)); err != nil {
		return nil, err
	}
	return wire.Traced{Columns: env.trace.Columns(0)}, nil
}

func (c *connection) close(request wire.Target) (any, error) {
	_, err := c.find(request.Env)
	c.drop(request.Env)
	return struct{}{}, err
}

func (c *connection) drop(id uint32) {
	env, ok := c.envs[id]
	if !ok {
		return
	}
	if c.latest == env {
		env.polling.Store(0)
		c.latest = nil
	}
	delete(c.envs, id)
	c.directory.remove(env)
	c.release(env.footprint)
	env.close()
}
