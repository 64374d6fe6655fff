package server

import (
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/footprint"
	"github.com/peekgym/peekgym/internal/parallel"
)

// build makes a task within the connection's memory. What the task holds, which is its size, stays borrowed.
func (c *connection) build(ref wire.TaskRef, toPlay bool) (task *gym.Task, size int, err error) {
	// Options are copied a few times on their way into their fields.
	if err := c.borrow(4 * ref.Options.Size()); err != nil {
		return nil, 0, err
	}
	if err := c.useAttachment(ref.Options); err != nil {
		return nil, 0, err
	}
	before := c.borrowed
	catalog := c.Catalog
	catalog.Reserve = c.borrow
	task, err = catalog.Task(ref.Task, ref.Options)
	if err != nil {
		return nil, 0, err
	}
	model := tabular.Whole(task.Dynamics)
	if model != nil && toPlay {
		model.Prepare()
	}
	// A job may yet have a model of arrays prepared, so what was reserved for that stays borrowed.
	if model == nil || model.IsPrepared() {
		c.giveBack(c.borrowed - before)
	}
	size = footprint.Of(task)
	return task, size, c.borrow(size)
}

// batchSize returns the bytes that a hosted batch will hold, besides its task.
func (c *connection) batchSize(task *gym.Task, batch gym.Batch, wish wire.Make) int {
	wish.Share = false
	size := task.Footprint(batch, func(engine *gym.Engine) any { return []any{engine, c.host(task, engine.Spec(), wish)} })
	if wish.Render {
		size += batch.Lanes * c.NewRecorder(task, 0).LaneFootprint()
	}
	if wish.Trace {
		ticks := 1
		if task.Sight.MultiTick {
			ticks = task.Rules.MaxInterval
		}
		size += 2 * batch.Lanes * ticks * footprint.Of(task.BlankMoment())
	}
	return size
}

func (c *connection) make(request wire.Make) (any, error) {
	if request.Render && c.NewRecorder == nil {
		return nil, cannotRender().In("render")
	}
	batch := gym.Batch{Autoreset: request.Autoreset, Threads: min(request.Threads, 2*parallel.Cores()), Totals: request.Totals, Samples: request.Samples}
	if request.Lanes != nil {
		batch.Lanes = *request.Lanes
		if batch.Lanes == 0 {
			return nil, gym.Errorf(gym.BadOption, "a batch needs at least one lane, not 0").In("lanes")
		}
	}
	if err := batch.Check(); err != nil {
		return nil, err
	}
	task, taskSize, err := c.build(request.TaskRef, true)
	if err != nil {
		return nil, err
	}
	spec := task.Spec(batch)
	if err := c.checkStep(task, spec); err != nil {
		return nil, err
	}
	size := c.batchSize(task, batch, request)
	if err := c.borrow(size); err != nil {
		return nil, err
	}
	// Nothing may be refused once the environment is there.
	if err := c.borrow(textSize(wire.Made{Spec: spec, Layout: wire.LayoutOf(task, spec), Mailbox: new(wire.Mailbox)}) + 1<<10); err != nil {
		return nil, err
	}
	request.Share = request.Share && c.Private
	env := c.host(task, spec, request)
	if err := env.start(batch); err != nil {
		env.close()
		return nil, err
	}
	c.directory.add(env)
	c.lastID++
	env.id = c.lastID
	env.footprint = c.keep(size + taskSize)
	c.envs[env.id] = env
	return wire.Made{Env: env.id, Spec: spec, Layout: env.layout, Mailbox: env.mailbox, Live: env.live}, nil
}

func (c *connection) checkStep(task *gym.Task, spec gym.Spec) error {
	if size, _ := wire.LayoutOf(task, spec).Sizes(spec); size > c.MaxMessage {
		return gym.Errorf(wire.MessageTooLarge, "a step of this batch would take %d bytes, and a message may have %d; use fewer lanes",
			size, c.MaxMessage).In("lanes")
	}
	if spec.MultiTick && spec.Lanes*spec.Rules.MaxInterval > maxStepTicks {
		return gym.Errorf(wire.StepTooLong, "lanes times max_interval may be at most %d", maxStepTicks).In("lanes")
	}
	return nil
}
