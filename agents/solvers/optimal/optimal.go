// Package optimal plays the policies that the solvers find, and compares others with them.
package optimal

import (
	"cmp"
	"context"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/solvers"
	"github.com/peekgym/peekgym/agents/solvers/belief"
	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/gym"
)

// Agent plays the optimum of a tabular task.
var Agent = agents.Agent{
	Name: "optimal", Doc: "The solver's policy, for a tabular task", Revision: "0.2.0",
	New: func(task *gym.Task) (agents.Trainer, error) { return newTrainer(task, &solved{asPlayed()}) },
}

// NewClock returns the trainer of the best fixed period for a tabular task.
func NewClock(task *gym.Task) (agents.Trainer, error) { return newTrainer(task, &clock{"auto"}) }

func newTrainer(task *gym.Task, trainer agents.Trainer) (agents.Trainer, error) {
	if solvers.OnBeliefs(task) {
		return trainer, belief.Check(task)
	}
	_, err := agents.Tables(task)
	return trainer, err
}

func asPlayed() dp.Settings {
	settings := dp.Defaults()
	settings.AsPlayed, settings.SkipClocks = true, true
	return settings
}

type solved struct{ dp.Settings }

func (s *solved) Train(ctx context.Context, run *agents.Run) (agents.Tensors, error) {
	solution, err := solvers.Solve(ctx, run.Task, s.Settings)
	if err := cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, err
	}
	if onBeliefs, ok := solution.(*belief.Solution); ok {
		return onBeliefs.Policy().Pack()
	}
	return Pack(solution.(*dp.Solution).Schedule), nil
}

func (*solved) Policy(task *gym.Task, tensors agents.Tensors) (agents.Policy, error) {
	return Play(task, tensors)
}

type clock struct {
	Objective string `json:"objective" doc:"what to maximise; auto is horizon where the time limit matters" oneof:"auto horizon discounted total average"`
}

func (c *clock) Train(ctx context.Context, run *agents.Run) (agents.Tensors, error) {
	if solvers.OnBeliefs(run.Task) {
		settings := asPlayed()
		settings.Objective = c.Objective
		best, err := belief.BestClock(ctx, run.Task, settings)
		if err != nil {
			return nil, err
		}
		return best.Pack()
	}
	best, err := dp.BestClock(ctx, run.Task, c.Objective)
	if err != nil {
		return nil, err
	}
	return Pack(best.Schedule), nil
}

func (*clock) Policy(task *gym.Task, tensors agents.Tensors) (agents.Policy, error) {
	return Play(task, tensors)
}
