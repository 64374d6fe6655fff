package measure

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
)

// knowledge is a model and its values, both by state and control.
type knowledge struct {
	controls       int
	cost, discount float64
	q, reward      []float64
	// successors leaves out what ends the episode.
	successors [][]mass
	// starts weighs the first states.
	starts []mass
}

func newKnowledge(task *gym.Task, discount float64) *knowledge {
	states, controls := size(task)
	pairs := states * controls
	return &knowledge{
		controls: controls, cost: task.Fees.Look, discount: discount,
		q: make([]float64, pairs), reward: make([]float64, pairs), successors: make([][]mass, pairs),
	}
}

func (k *knowledge) states() int { return len(k.q) / k.controls }

func (k *knowledge) row(state int) []float64 { return k.q[state*k.controls:][:k.controls] }

// informed is a belief's value if the state is seen before the next control.
func (k *knowledge) informed(belief []mass) (value float64) {
	for _, m := range belief {
		value += m.weight * slices.Max(k.row(m.state))
	}
	return value
}

// uninformed is a belief's value if one control must serve for all of it.
func (k *knowledge) uninformed(belief []mass) float64 {
	best := math.Inf(-1)
	for control := range k.controls {
		value := 0.0
		for _, m := range belief {
			value += m.weight * k.q[m.state*k.controls+control]
		}
		best = max(best, value)
	}
	return best
}

// future is the value of what follows a state and control, with a look or without, whichever is more.
// The published values take that look to be free. An agent that will not pay for it then puts off acting for ever.
func (k *knowledge) future(pair int) float64 {
	next := k.successors[pair]
	return max(k.discount*k.informed(next)-k.cost, k.discount*k.uninformed(next))
}

// solve is value iteration on the model.
func (k *knowledge) solve(ctx context.Context) error {
	return iterate(ctx, k.q, func(pair int) float64 { return k.reward[pair] + k.future(pair) })
}

// iterate replaces each value by its target until all have settled, each on its own scale.
func iterate(ctx context.Context, values []float64, target func(i int) float64) error {
	const tolerance, sweeps = 1e-9, 20_000
	for range sweeps {
		settled := true
		for i, old := range values {
			values[i] = target(i)
			if math.Abs(values[i]-old) > tolerance*math.Abs(old)+math.SmallestNonzeroFloat32 {
				settled = false
			}
		}
		if settled || ctx.Err() != nil {
			break
		}
	}
	return context.Cause(ctx)
}

// reachable lists the states that an episode of so many ticks can meet, or with 0 one of any length.
func (k *knowledge) reachable(ticks int) []int {
	var states []int
	// arrival is one more than the first tick in each state, and 0 where there is none.
	arrival := make([]int, k.states())
	meet := func(masses []mass, when int) {
		for _, m := range masses {
			if m.weight > 0 && arrival[m.state] == 0 {
				arrival[m.state] = when
				states = append(states, m.state)
			}
		}
	}
	meet(k.starts, 1)
	for i := 0; i < len(states); i++ {
		state := states[i]
		if ticks > 0 && arrival[state] > ticks {
			break
		}
		for _, successors := range k.successors[state*k.controls:][:k.controls] {
			meet(successors, arrival[state]+1)
		}
	}
	return states
}

// tensors stores the values, and the model as rows of state, control, next state and probability.
func (k *knowledge) tensors() agents.Tensors {
	var rows []float32
	for pair, successors := range k.successors {
		for _, to := range successors {
			rows = append(rows, float32(pair/k.controls), float32(pair%k.controls), float32(to.state), float32(to.weight))
		}
	}
	return agents.Tensors{
		"q":     {Shape: []int{k.states(), k.controls}, Values: convert[float32](k.q)},
		"model": {Shape: []int{len(rows) / 4, 4}, Values: rows},
	}
}

// load reads what tensors stored. Playing needs no rewards.
func (k *knowledge) load(tensors agents.Tensors) error {
	q, badQ := tensors.Take("q", k.states(), k.controls)
	rows, badModel := tensors.Take("model", len(tensors["model"].Values)/4, 4)
	if err := cmp.Or(badQ, badModel); err != nil {
		return err
	}
	k.q = convert[float64](q)
	valid := gym.Space{Fields: []gym.Field{gym.Choice("", k.states()), gym.Choice("", k.controls), gym.Choice("", k.states())}}
	for row := range slices.Chunk(rows, 4) {
		if !valid.Contains(row[:3]) {
			return errors.New("the policy names a state or a control that the task does not have")
		}
		pair := int(row[0])*k.controls + int(row[1])
		k.successors[pair] = append(k.successors[pair], mass{int(row[2]), float64(row[3])})
	}
	return nil
}
