package model

import (
	"context"
	"time"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/agents/solvers/optimal"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/sense"
	"github.com/peekgym/peekgym/gym/tabular"
	"github.com/peekgym/peekgym/internal/interrupt"
	"github.com/peekgym/peekgym/internal/settings"
)

// learnt is a [gym.Config] with no options.
type learnt struct{ model *tabular.Model }

func (l *learnt) Build() (gym.Dynamics, error) { return l.model, nil }

// taskOf makes a task of learnt tables, with the title of the real one.
func taskOf(actual *gym.Task, model *tabular.Model, options gym.Options) (*gym.Task, error) {
	entry := gym.Entry{ID: "the model of " + actual.Title(), Config: func() gym.Config { return &learnt{model} }}
	return gym.Catalog{Sensings: sense.All()}.With(entry).Task(entry.ID, options)
}

// sensingLike names the built-in sensing that offers the same looks.
func sensingLike(task *gym.Task, timing *gym.Timing) string {
	switch {
	case task.Sight.MultiTick && timing.Steers:
		return "plan"
	case task.Sight.MultiTick:
		return "interval"
	case timing.Rough:
		return "noise"
	case timing.Blind:
		return "skip"
	}
	return "full"
}

// solve returns the optimum of the counted model, under the task's rules.
func (c *counts) solve(ctx context.Context, task *gym.Task, budget float64) (agents.Tensors, error) {
	looking, err := task.Looking()
	if err != nil {
		return nil, err
	}
	options := gym.Merge(settings.Values(&task.Rules), gym.Options{
		"sensing": sensingLike(task, &looking.Timing), "cost": task.Fees.Look, "loss": looking.Loss, "show_age": looking.ShowsArrival,
	})
	if rationed(looking) {
		options["max_looks"] = looking.MaxLooks
	}
	believed, err := taskOf(task, tabular.New(c.header(task), c.estimate(task)), options)
	if err != nil {
		return nil, err
	}
	solver, err := optimal.Agent.Trainer(believed, gym.Options{"budget": budget})
	if err != nil {
		return nil, err
	}
	return solver.Train(ctx, &agents.Run{Source: agents.Local(believed)})
}

// answer solves the tables as they stand. The clock may be nil.
func (e *explorer) answer(ctx context.Context, clock *gym.Clock, budget float64) (agents.Tensors, error) {
	return interrupt.Abandon(ctx, func() (agents.Tensors, error) {
		if clock != nil {
			return e.counts.solveOnClock(ctx, clock, budget)
		}
		return e.counts.solve(ctx, e.run.Task, budget)
	})
}

// sketch returns the policy so far: the solver's, if it is quick, or else the controls that the rewards' guide takes.
// It is nil if neither will do.
func (e *explorer) sketch(ctx context.Context, clock *gym.Clock) agents.Tensors {
	const budget, afterInterrupt = 0.1, 400 * time.Millisecond
	limit, cancel := interrupt.Grace(ctx, afterInterrupt)
	defer cancel()
	if tensors, err := e.answer(limit, clock, min(budget, e.Budget)); err == nil {
		return tensors
	}
	if _, err := e.run.Task.Timing(); err != nil && clock == nil {
		return nil
	}
	var policy dp.Policy
	for _, control := range e.guides[greedy].controls {
		policy = append(policy, dp.Choice{Controls: []int32{control}, Ticks: 1})
	}
	return optimal.Pack(dp.Schedule{policy})
}
