package model

import (
	"context"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/solvers/optimal"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/sense"
	"github.com/peekgym/peekgym/gym/tabular"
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
