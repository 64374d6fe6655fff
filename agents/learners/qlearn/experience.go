// Package qlearn holds the tabular learners that need no model: Q-learning over
// whole decisions, and Hansen and Cohen's Gaussian units for the interval.
package qlearn

import (
	"context"

	"github.com/peekgym/peekgym/agents"
)

// update is a transition whose observations have been numbered.
type update struct {
	lane, state, next int
	reward            float64
	// discount is 0 if the episode terminated.
	discount float64
}

type learner interface {
	act(action []float32, lane, state int)
	learn(update)
	tensors() agents.Tensors
	// parts points to what it has learnt, for a checkpoint.
	parts() []any
}

// experience runs a learner for the given number of decisions.
func experience(ctx context.Context, run *agents.Run, l learner, lanes, steps int) (agents.Tensors, error) {
	x, err := run.Start(lanes)
	if err != nil {
		return nil, err
	}
	defer x.Close()
	if err := run.Keep(ctx, x, l.parts()...); err != nil {
		return nil, err
	}
	observation, width := run.Task.Sight.Observation, run.Task.Sight.Action.Width()
	actions := make([]float32, lanes*width)
	states := make([]int, lanes)
	var t agents.Transition
	snapshot := l.tensors
	run.Report(run.Steps, run.Share, snapshot)
	for run.Steps < steps && run.Proceed(ctx) {
		for lane := range states {
			states[lane] = observation.Index(x.Observation(lane), 0)
			l.act(actions[lane*width:][:width], lane, states[lane])
		}
		if err := x.Step(actions); err != nil {
			return l.tensors(), err
		}
		for lane, state := range states {
			x.Read(lane, &t)
			if !t.Void {
				l.learn(update{lane, state, observation.Index(t.Next, 0), t.Reward, t.Discount})
			}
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
