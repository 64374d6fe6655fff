// Package qlearn holds the tabular learners that need no model: Q-learning over
// whole decisions, and Hansen and Cohen's Gaussian units for the interval.
package qlearn

import (
	"context"
	"slices"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
)

// transition is one decision and what came of it. States are indices of observations.
type transition struct {
	lane, state, next int
	reward            float64
	// discount is 0 if the episode terminated.
	discount float64
}

type learner interface {
	act(action []float32, lane, state int)
	learn(transition)
	tensors() agents.Tensors
	// parts points to what it has learnt, for a checkpoint.
	parts() []any
}

// experience runs a learner for the given number of decisions.
func experience(ctx context.Context, run *agents.Run, l learner, lanes, steps int) (agents.Tensors, error) {
	env, out, err := run.Start(lanes)
	if err != nil {
		return nil, err
	}
	defer env.Close()
	if err := run.Keep(ctx, env, out, l.parts()...); err != nil {
		return nil, err
	}
	spec, width := env.Spec(), run.Task.Sight.Action.Width()
	actions, states, asked := make([]float32, lanes*width), make([]int, lanes), make([]int, lanes)
	ticksField := slices.IndexFunc(run.Task.Sight.Action.Fields, func(f gym.Field) bool { return f.Role == gym.RoleTicks })
	snapshot := l.tensors
	run.Report(run.Steps, run.Share, snapshot)
	for run.Steps < steps && run.Proceed(ctx) {
		for lane := range states {
			states[lane] = spec.Observation.Index(out.Observation, lane)
			if l.act(actions[lane*width:][:width], lane, states[lane]); ticksField >= 0 {
				asked[lane] = int(actions[lane*width+ticksField]) + 1
			}
		}
		if err := env.Step(run.Task.Flatten(actions), out); err != nil {
			return l.tensors(), err
		}
		for lane, state := range states {
			outcome, next := spec.Outcome(out, lane), out.Observation
			switch {
			case out.Terminated[lane]:
				outcome.Discount = 0
			case outcome.Ticks < asked[lane]:
				continue // The time limit made it another decision than the one chosen, perhaps with no look.
			case out.Truncated[lane]:
				next = out.Final
			}
			l.learn(transition{lane, state, spec.Observation.Index(next, lane), outcome.Reward, outcome.Discount})
		}
		done := run.Steps + lanes
		run.Report(done, float64(done)/float64(steps), snapshot)
	}
	return l.tensors(), nil
}

// rate is the step size of a value's n-th update. It forgets early targets as fast as
// the horizon calls for (Jin et al. 2018), and otherwise averages.
func rate(n, discount float64) float64 {
	horizon := 1 / max(1-discount, 0.02)
	return (horizon + 1) / (horizon + n)
}
