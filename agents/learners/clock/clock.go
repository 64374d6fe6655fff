// Package clock finds the best fixed period by learning: it trains a learner at several, and keeps the one that plays best.
package clock

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/settings"
)

// Of returns the agent that puts a learner on its best clock. It has that learner's settings, which must include steps.
func Of(learner agents.Agent) agents.Agent {
	return agents.Agent{
		Name: "clock", Learns: true, Revision: learner.Revision, Doc: "Looks at the fixed period at which " + learner.Name + " does best",
		New: func(task *gym.Task) (agents.Trainer, error) {
			if _, err := task.Periods(); err != nil {
				return nil, err
			}
			trainer, err := learner.Trainer(task, nil)
			return &clock{Settings: Settings{Trial: 0.25}, learner: learner, trainer: trainer}, err
		},
	}
}

// Settings are those of the search.
type Settings struct {
	Period *int    `json:"period,omitzero" doc:"the ticks between looks, or 0 for never; unset, it finds the best" min:"0" max:"1e7"`
	Trial  float64 `json:"trial" doc:"the share of steps for which each period is tried, before the best is trained in full" above:"0" max:"1"`
}

type clock struct {
	Settings
	learner agents.Agent
	// trainer holds the learner's settings.
	trainer agents.Trainer
}

// Members implements settings.Group.
func (c *clock) Members() []any { return []any{&c.Settings, c.trainer} }

// Footprint implements agents.Footprinter.
func (c *clock) Footprint(task *gym.Task) (bytes, policyValues int) {
	return agents.Footprint(c.trainer, task), 0
}

// at returns the learner's trainer for a period, and a share of its steps.
func (c *clock) at(task *gym.Task, period int, share float64) (agents.Trainer, error) {
	values := settings.Values(c.trainer)
	steps, ok := values["steps"].(int)
	if !ok {
		return nil, fmt.Errorf("%s has no setting steps", c.learner.Name)
	}
	changes := gym.Options{"period": period, "steps": max(1, int(share*float64(steps)))}
	return c.learner.Trainer(task, gym.Merge(settings.Omissions(c.trainer), values, changes))
}

// Train implements agents.Trainer.
func (c *clock) Train(ctx context.Context, run *agents.Run) (agents.Tensors, error) {
	longest, err := run.Task.Periods()
	if err != nil {
		return nil, err
	}
	s := &search{clock: c, run: run, longest: longest, tried: map[int]bool{}}
	if c.Period != nil || longest == 1 {
		return s.train(ctx, *cmp.Or(c.Period, &longest), 1, 1)
	}
	if err := agents.CheckEvaluation(run.Task, 1, 0); err != nil {
		return nil, fmt.Errorf("periods are compared by playing, and %w", err)
	}
	err = s.find(ctx)
	if ctx.Err() != nil {
		return s.best, nil
	}
	return s.best, err
}

func withPeriod(tensors agents.Tensors, period int) agents.Tensors {
	if tensors == nil {
		return nil
	}
	tensors = maps.Clone(tensors)
	tensors["period"] = agents.Tensor{Shape: []int{1}, Values: []float32{float32(period)}}
	return tensors
}

// Policy implements agents.Trainer.
func (c *clock) Policy(task *gym.Task, tensors agents.Tensors) (agents.Policy, error) {
	period, err := tensors.Take("period", 1)
	if err != nil {
		return nil, errors.New("the policy has no period")
	}
	trainer, err := c.at(task, int(period[0]), 1)
	if err != nil {
		return nil, err
	}
	return trainer.Policy(task, tensors)
}
