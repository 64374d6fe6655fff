package measure

import (
	"context"
	"math"
	"slices"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
)

// hastes scale the discount of the values that choose the controls. Those values expect to learn each state a tick late,
// so an agent that cannot afford a look may wait for news that never comes. A steeper discount makes it move on.
var hastes = []float64{1, 0.95, 0.9, 0.8, 0.5}

// plan makes a policy from the model, with the haste that earns most from the start. It leaves k's values alone.
func (k *knowledge) plan(ctx context.Context, task *gym.Task) (agents.Tensors, error) {
	var best agents.Tensors
	var bound []float64
	var most float64
	for _, haste := range hastes {
		guide := *k
		guide.q = make([]float64, len(k.q))
		guide.discount *= haste
		if err := guide.solve(ctx); err != nil {
			return nil, err
		}
		if haste == 1 {
			bound = guide.q
		}
		tensors := guide.tensors()
		earned, err := k.addLooks(ctx, task, tensors, bound)
		if err != nil {
			return nil, err
		}
		if best == nil || earned > most+1e-6*math.Abs(most) {
			best = tensors
			most = earned
		}
	}
	return best, nil
}

// addLooks completes a policy, and returns what it earns from the start.
// It plans for the controls as they are stored, since rounding can tip a tie.
func (k *knowledge) addLooks(ctx context.Context, task *gym.Task, tensors agents.Tensors, bound []float64) (float64, error) {
	const longestHorizon = 10_000
	stored := newKnowledge(task, k.discount)
	stored.reward = k.reward
	if err := stored.load(tensors); err != nil {
		return 0, err
	}
	l := &lookout{believer: newBeliever(stored), bound: bound, horizon: task.Rules.MaxTicks}
	if l.horizon == 0 || l.horizon > longestHorizon {
		l.horizon = longestHorizon
	}
	for row := range slices.Chunk(bound, k.controls) {
		l.values = append(l.values, slices.Max(row))
	}
	intervals, err := l.planLooks(ctx, k.reachable(task.Rules.MaxTicks))
	if err != nil {
		return 0, err
	}
	tensors["intervals"] = agents.Tensor{Shape: []int{len(intervals)}, Values: intervals}
	return expect(k.starts, l.values), nil
}
