// Package optimal plays the policies that package dp solves for.
package optimal

import (
	"context"
	"errors"
	"slices"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/dp"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

// Agent plays the optimum of a tabular task.
var Agent = agents.Agent{
	Name: "optimal", Doc: "The solver's policy, for a tabular task",
	New: func(task *gym.Task) (agents.Trainer, error) { return newTrainer(task, &solved{dp.Defaults()}) },
}

// NewClock returns the trainer of the best fixed period for a tabular task.
func NewClock(task *gym.Task) (agents.Trainer, error) { return newTrainer(task, new(clock)) }

func newTrainer(task *gym.Task, trainer agents.Trainer) (agents.Trainer, error) {
	_, err := agents.Tables(task, "full", "skip", "interval", "plan")
	return trainer, err
}

type solved struct{ dp.Settings }

func (s *solved) Train(ctx context.Context, run *agents.Run) (agents.Tensors, error) {
	s.SkipClocks = true
	solution, err := dp.Solve(ctx, run.Task, s.Settings)
	if err != nil {
		return nil, err
	}
	return Pack(solution.Policy), nil
}

func (*solved) Policy(task *gym.Task, tensors agents.Tensors) (agents.Policy, error) {
	return Play(task, tensors)
}

type clock struct{}

func (*clock) Train(ctx context.Context, run *agents.Run) (agents.Tensors, error) {
	best, err := dp.BestClock(ctx, run.Task)
	if err != nil {
		return nil, err
	}
	return Pack(best.Policy), nil
}

func (*clock) Policy(task *gym.Task, tensors agents.Tensors) (agents.Policy, error) {
	return Play(task, tensors)
}

// Pack stores a policy as each state's interval, and its row of controls.
func Pack(policy dp.Policy) agents.Tensors {
	width := 1
	for _, controls := range policy {
		width = max(width, len(controls))
	}
	intervals, table := make([]float32, len(policy)), make([]float32, len(policy)*width)
	for state, controls := range policy {
		intervals[state] = float32(max(1, len(controls)))
		for tick, control := range controls {
			table[state*width+tick] = float32(control)
		}
	}
	return agents.Tensors{
		"intervals": {Shape: []int{len(policy)}, Values: intervals}, "controls": {Shape: []int{len(policy), width}, Values: table},
	}
}

func unpack(task *gym.Task, tensors agents.Tensors) ([][]float32, error) {
	model := tabular.Of(task.Dynamics)
	states := len(model.States)
	width := len(tensors["controls"].Values) / states
	intervals, badIntervals := tensors.Take("intervals", states)
	table, badControls := tensors.Take("controls", states, width)
	if err := errors.Join(badIntervals, badControls); err != nil {
		return nil, err
	}
	if slices.Min(intervals) < 1 || slices.Max(intervals) > float32(width) ||
		task.Sight.MultiTick && slices.Max(intervals) > float32(task.Rules.MaxInterval) {
		return nil, errors.New("the policy's intervals are out of range")
	}
	strings := make([][]float32, states)
	for state, ticks := range intervals {
		strings[state] = table[state*width:][:int(ticks)]
	}
	return strings, nil
}

// Play returns the policy that Pack stored.
func Play(task *gym.Task, tensors agents.Tensors) (agents.Policy, error) {
	strings, err := unpack(task, tensors)
	if err != nil {
		return nil, err
	}
	width, observed := task.Sight.Action.Width(), task.Sight.Observation.Width()
	return func(streams []gym.Stream) agents.Actor {
		// Under skip, the sample stands still while its string is played a tick at a time.
		played := make([]int, len(streams))
		return func(actions, observations []float32) {
			clear(actions)
			for lane := range streams {
				action, controls := actions[lane*width:][:width], strings[int(observations[lane*observed])]
				switch task.Rules.Sensing {
				case "full":
					action[0] = controls[0]
				case "interval":
					action[0], action[1] = controls[0], float32(len(controls)-1)
				case "plan":
					action[0] = float32(copy(action[1:], controls) - 1)
				default:
					action[0] = controls[min(played[lane], len(controls)-1)]
					if played[lane]++; played[lane] >= len(controls) {
						action[1], played[lane] = 1, 0
					}
				}
			}
		}
	}, nil
}

// Compare plays the optimum on the same seeds as some episodes. It returns nil if the task has no known optimum.
func Compare(ctx context.Context, task *gym.Task, episodes *agents.Episodes) (*agents.Optimum, error) {
	how := dp.Defaults()
	how.SkipClocks = true
	solution, err := dp.Solve(ctx, task, how)
	if err != nil {
		return nil, context.Cause(ctx)
	}
	policy, err := Play(task, Pack(solution.Policy))
	if err != nil {
		return nil, err
	}
	best, err := agents.Evaluate(ctx, agents.Local(task), policy, len(episodes.Return), episodes.Seed)
	if err != nil {
		return nil, err
	}
	gap := agents.Difference(best.DiscountedReturn, episodes.DiscountedReturn)
	return &agents.Optimum{Value: solution.StartValue, UpperBound: solution.UpperBound, Gap: gap}, nil
}
