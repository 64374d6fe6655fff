// Package model learns a tabular task's tables from the looks that it pays for, and plays the solver's answer to them.
package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/agents/solvers/optimal"
	"github.com/peekgym/peekgym/gym"
)

// Agent is certainty equivalence: it takes its counts for the truth. It never reads the task's own tables.
var Agent = agents.Agent{
	Name: "model", Learns: true, Doc: "Learns a tabular task's tables, and plays the solver's answer to them",
	New: func(task *gym.Task) (agents.Trainer, error) {
		return &Settings{Steps: 10_000_000, Lanes: 64, Epsilon: 0.2, Budget: dp.Defaults().Budget}, check(task)
	},
}

// Settings are the agent's.
type Settings struct {
	Steps   int     `json:"steps" doc:"decisions to learn from" min:"1"`
	Lanes   int     `json:"lanes" doc:"environments played at once" min:"1" max:"65536"`
	Epsilon float64 `json:"epsilon" doc:"the chance of a random control while it learns" min:"0" max:"1"`
	Budget  float64 `json:"budget" doc:"the solver's work, in seconds of a two-core machine" above:"0" max:"86400"`
	Period  *int    `json:"period,omitzero" doc:"when playing, look every so many ticks; 0 for never, or as seldom as is allowed" min:"0" max:"1e7"`
}

func check(task *gym.Task) error {
	const mostPairs = 1 << 22
	world := &task.Description
	switch {
	case world.Hidden > 0 || task.Sight.Readings != nil:
		return errors.New("it counts what follows each state, and no look shows this task's whole state")
	case world.Observation.Kind != gym.Discrete || world.Control.Kind != gym.Discrete:
		return errors.New("it needs a task with finitely many states")
	case world.Observation.Size()*world.Control.Size() > mostPairs:
		return fmt.Errorf("its tables would have more than %d rows", mostPairs)
	}
	looking, err := task.Looking()
	switch {
	case err != nil:
		return err
	case looking.Loss == 1:
		return errors.New("with loss=1 no look arrives, so there is nothing to count")
	case looking.MaxLooks < 2:
		return errors.New("it must see both ends of a tick, which takes a max_looks of 2 or more")
	case rationed(looking) && (!looking.Blind || task.Sight.MultiTick):
		return fmt.Errorf("sensing=%s would spend max_looks before it met the later states; try skip", task.Rules.Sensing)
	}
	return nil
}

// Footprint implements agents.Footprinter. It allows for a few outcomes in each row.
func (s *Settings) Footprint(task *gym.Task) (bytes, policyValues int) {
	const rowBytes = 512
	states, controls := size(task)
	return rowBytes*states*controls + agents.StartFootprint(task, s.Lanes), states * task.Rules.MaxInterval
}

func size(task *gym.Task) (states, controls int) {
	return task.Description.Observation.Fields[0].Count(), task.Description.Control.Fields[0].Count()
}

// Train implements agents.Trainer.
func (s *Settings) Train(ctx context.Context, run *agents.Run) (agents.Tensors, error) {
	clock, err := s.clock(run.Task)
	if err != nil {
		return nil, err
	}
	e, err := newExplorer(run, s)
	if err != nil {
		return nil, err
	}
	defer e.experience.Close()
	if err := run.Keep(ctx, e.experience, e.parts()...); err != nil {
		return nil, err
	}
	sketch := func() agents.Tensors { return e.sketch(ctx, clock) }
	run.Report(run.Steps, run.Share, sketch)
	for run.Steps < s.Steps && run.Proceed(ctx) {
		if err := e.step(); err != nil {
			return sketch(), err
		}
		steps := run.Steps + s.Lanes
		run.Report(steps, min(1, float64(steps)/float64(s.Steps)), sketch)
	}
	var tensors agents.Tensors
	if ctx.Err() == nil {
		tensors, err = e.answer(ctx, clock, s.Budget)
	}
	// Solving may take long enough to be interrupted too.
	if !run.Proceed(ctx) {
		return sketch(), nil
	}
	if err != nil {
		return nil, fmt.Errorf("the tables that were learnt cannot be solved: %w", err)
	}
	return tensors, nil
}

// clock is nil if the solver times the looks.
func (s *Settings) clock(task *gym.Task) (*gym.Clock, error) {
	if s.Period == nil {
		return nil, nil
	}
	return gym.NewClock(task, *s.Period)
}

// Policy implements agents.Trainer.
func (s *Settings) Policy(task *gym.Task, tensors agents.Tensors) (agents.Policy, error) {
	if s.Period == nil {
		return optimal.Play(task, tensors)
	}
	clock, err := s.clock(task)
	if err != nil {
		return nil, err
	}
	return playOnClock(clock, tensors)
}

// horizon is the ticks over which a reward counts.
func horizon(task *gym.Task) float64 {
	const endless = 1000
	return min(float64(cmp.Or(task.Rules.MaxTicks, endless)), 1/(1-task.Rules.Discount))
}
