package server

import (
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/parallel"
)

// build makes a task within the connection's memory.
func (c *connection) build(ref wire.TaskRef) (*gym.Task, error) {
	catalog := c.Catalog
	catalog.Reserve = c.borrow
	return catalog.Task(ref.Task, ref.Options)
}

func (c *connection) make(request wire.Make) (any, error) {
	batch := gym.Batch{Autoreset: request.Autoreset, Threads: min(request.Threads, 2*parallel.Cores()), Totals: request.Totals}
	if request.Lanes != nil {
		if batch.Lanes = *request.Lanes; batch.Lanes == 0 {
			return nil, gym.Errorf(gym.BadOption, "a batch needs at least one lane, not 0").In("lanes")
		}
	}
	if err := batch.Check(); err != nil {
		return nil, err
	}
	task, err := c.build(request.TaskRef)
	if err != nil {
		return nil, err
	}
	spec := task.Spec(batch)
	if err := c.checkStep(spec); err != nil {
		return nil, err
	}
	footprint := task.Footprint(batch) + wire.Footprint(spec)
	if request.Render {
		footprint += studioFootprint(task, batch.Lanes)
	}
	if err := c.borrow(footprint); err != nil {
		return nil, err
	}
	engine, err := task.New(batch)
	if err != nil {
		return nil, err
	}
	// What building the task borrowed covers what it keeps: its tables, and the text that they came from.
	if model := tabular.Of(task.Dynamics); model != nil {
		footprint += model.Footprint() + request.Options.Size()
	}
	env := host(engine, request.Share && c.Private, request.Render)
	c.directory.add(env)
	c.lastID++
	env.id, env.footprint, c.envs[c.lastID] = c.lastID, c.keep(footprint), env
	return wire.Made{Env: env.id, Spec: spec, Layout: env.frame.Layout, Mailbox: env.mailbox, Live: env.live}, nil
}

func (c *connection) checkStep(spec gym.Spec) error {
	if size := wire.ActionsSize(spec); size > c.MaxMessage {
		return gym.Errorf(wire.MessageTooLarge, "a step of this batch would take %d bytes, and a message may have %d; use fewer lanes",
			size, c.MaxMessage).In("lanes")
	}
	if spec.MultiTick && spec.Lanes*spec.Rules.MaxInterval > maxStepTicks {
		return gym.Errorf(wire.StepTooLong, "lanes times max_interval may be at most %d", maxStepTicks).In("lanes")
	}
	return nil
}
