// Package qlearn holds the tabular learners that need no model: Q-learning over
// whole decisions, and Hansen and Cohen's Gaussian units for the interval.
package qlearn

import (
	"context"
	"math"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
)

// update is a transition whose observations have been numbered.
type update struct {
	lane, state, next int
	reward            float64
	// discount is 0 if the episode terminated.
	discount float64
	ended    bool
	// reach is the discount had it gone on. Step sizes follow this, or endings would weigh less than other outcomes.
	reach float64
}

type learner interface {
	act(action []float32, lane, state int)
	learn(update)
	tensors() agents.Tensors
	// parts points to what it has learnt, for a checkpoint.
	parts() []any
}

// indexIn numbers a task's whole observations.
func indexIn(task *gym.Task) func(observation []float32) int {
	space := task.Sight.Observation
	return func(observation []float32) int { return space.Index(observation, 0) }
}

// experience runs a learner for the given number of decisions. number turns an observation into a state.
func experience(ctx context.Context, run *agents.Run, l learner, number func([]float32) int, lanes, steps int) (agents.Tensors, error) {
	x, err := run.Start(lanes)
	if err != nil {
		return nil, err
	}
	defer x.Close()
	if err := run.Keep(ctx, x, l.parts()...); err != nil {
		return nil, err
	}
	width := run.Task.Sight.Action.Width()
	actions := make([]float32, lanes*width)
	states := make([]int, lanes)
	var t agents.Transition
	snapshot := l.tensors
	run.Report(run.Steps, run.Share, snapshot)
	for run.Steps < steps && run.Proceed(ctx) {
		for lane := range states {
			states[lane] = number(x.Observation(lane))
			l.act(actions[lane*width:][:width], lane, states[lane])
		}
		if err := x.Step(actions); err != nil {
			return l.tensors(), err
		}
		for lane, state := range states {
			x.Read(lane, &t)
			if t.Void {
				continue
			}
			reach := t.Discount
			if t.Terminated {
				reach = math.Pow(run.Task.Rules.Discount, ticksAsked(run.Task, actions[lane*width:]))
			}
			l.learn(update{lane, state, number(t.Next), t.Reward, t.Discount, t.Ended, reach})
		}
		done := run.Steps + lanes
		run.Report(done, float64(done)/float64(steps), snapshot)
	}
	return l.tensors(), nil
}

func ticksAsked(task *gym.Task, action []float32) float64 {
	if clock := task.Clock(); clock != nil && task.Sight.MultiTick {
		return float64(clock.Period)
	}
	for i, field := range task.Sight.Action.Fields {
		if field.Role == gym.RoleTicks {
			return float64(action[i]-field.Low) + 1
		}
	}
	return 1
}

// rate is the step size of a value's n-th update. It forgets early targets as fast as
// the horizon calls for (Jin et al. 2018), and otherwise averages.
func rate(n, discount float64) float64 {
	horizon := 1 / max(1-discount, 0.02)
	return (horizon + 1) / (horizon + n)
}
