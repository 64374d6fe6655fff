package server

import (
	"maps"
	"slices"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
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

func (c *connection) list(wire.Envelope) (any, error) {
	tasks, err := c.Catalog.List()
	return wire.Tasks{Tasks: tasks}, err
}

func (c *connection) make(request wire.Make) (any, error) {
	batch := gym.Batch{Autoreset: request.Autoreset, Threads: request.Threads}
	if request.Lanes != nil {
		if batch.Lanes = *request.Lanes; batch.Lanes == 0 {
			return nil, gym.Errorf(gym.BadOption, "a batch needs at least one lane, not 0").In("lanes")
		}
	}
	if err := batch.Check(); err != nil {
		return nil, err
	}
	task, err := c.Catalog.Task(request.Task, request.Options)
	if err != nil {
		return nil, err
	}
	spec := task.Spec(batch)
	if size := wire.ActionsSize(spec); size > c.MaxMessage {
		return nil, gym.Errorf(wire.MessageTooLarge, "a step of this batch would take %d bytes, and a message may have %d; use fewer lanes",
			size, c.MaxMessage).In("lanes")
	}
	engine, err := task.New(batch)
	if err != nil {
		return nil, err
	}
	env := host(engine, request.Share && c.Private, request.Render)
	c.directory.add(env)
	c.lastID++
	env.id, c.envs[c.lastID] = c.lastID, env
	return wire.Made{Env: env.id, Spec: spec, Layout: env.frame.Layout, Mailbox: env.mailbox, Live: env.live}, nil
}

func (c *connection) reset(request wire.Reset) (any, error) {
	env, err := c.find(request.Env)
	if err == nil {
		err = env.reset(request.ResetArguments)
	}
	if err != nil {
		return nil, err
	}
	return env.frame.JSON(wire.VerbReset), nil
}

func (c *connection) step(request wire.Step) (any, error) {
	env, err := c.find(request.Env)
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
	env.close()
}
