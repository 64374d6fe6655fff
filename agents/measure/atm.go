package measure

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/dp"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

// ATM is act-then-measure with the task's own model.
var ATM = agents.Agent{
	Name: "atm", Doc: "Acts on its belief, and looks when the expected regret reaches the fee (Krale et al. 2023)",
	New: func(task *gym.Task) (agents.Trainer, error) {
		s := &ATMSettings{Discount: task.Rules.Discount}
		if s.Discount == 1 {
			s.Discount = usualDiscount
		}
		_, err := agents.Tables(task, "skip")
		return s, err
	},
}

// ATMSettings are those of act-then-measure.
type ATMSettings struct {
	Discount float64 `json:"discount" doc:"the discount of its values" above:"0" below:"1"`
}

// knowledge is a model, and the values that it would have if looks were free. Both are by state and control.
type knowledge struct {
	controls int
	q        []float64
	// successors leaves out what ends the episode.
	successors [][]mass
}

func (k *knowledge) row(state int) []float64 { return k.q[state*k.controls:][:k.controls] }

// believer acts on a belief.
type believer struct {
	*knowledge
	random *gym.Stream
	// worthwhile is the regret at which a look pays, and longest the most ticks without one.
	worthwhile float64
	longest    int

	belief, next []mass
	blind        int
	values       []float64
}

func newBeliever(k *knowledge, task *gym.Task, discount float64, random *gym.Stream) *believer {
	return &believer{
		knowledge: k, random: random, worthwhile: task.Rules.Cost / discount, longest: task.Rules.MaxInterval, values: make([]float64, k.controls),
	}
}

func (b *believer) see(state int) {
	if state != unseen {
		b.belief, b.blind = append(b.belief[:0], mass{state, 1}), 0
		return
	}
	alive := 0.0
	for _, m := range b.next {
		alive += m.weight
	}
	if b.blind++; alive == 0 {
		b.blind = b.longest // The model said that the episode would end: only a look can help.
		return
	}
	b.belief = b.belief[:0]
	for _, m := range b.next {
		if m.weight > 1e-6*alive {
			b.belief = append(b.belief, mass{m.state, m.weight / alive})
		}
	}
}

// weigh returns each control's value on a belief, under the given values.
func (b *believer) weigh(belief []mass, q []float64) []float64 {
	clear(b.values)
	for _, m := range belief {
		for control, value := range q[m.state*b.controls:][:b.controls] {
			b.values[control] += m.weight * value
		}
	}
	return b.values
}

// foresee predicts the belief after a control, and reports whether acting on that would cost more than a look.
func (b *believer) foresee(control int) bool {
	b.next = b.next[:0]
	for _, m := range b.belief {
		for _, to := range b.successors[m.state*b.controls+control] {
			b.next = add(b.next, to.state, m.weight*to.weight)
		}
	}
	informed := 0.0
	for _, m := range b.next {
		informed += m.weight * slices.Max(b.row(m.state))
	}
	return informed-floats.Max(b.weigh(b.next, b.q)) >= b.worthwhile-1e-12 || b.blind+1 >= b.longest
}

func (b *believer) act() (control int, look bool) {
	control = argmax(b.weigh(b.belief, b.q), b.random)
	return control, b.foresee(control)
}

// tensors stores the model as rows of state, control, next state and probability.
func (k *knowledge) tensors() agents.Tensors {
	var rows []float32
	for pair, successors := range k.successors {
		for _, to := range successors {
			rows = append(rows, float32(pair/k.controls), float32(pair%k.controls), float32(to.state), float32(to.weight))
		}
	}
	return agents.Tensors{
		"q":     {Shape: []int{len(k.q) / k.controls, k.controls}, Values: convert[float32](k.q)},
		"model": {Shape: []int{len(rows) / 4, 4}, Values: rows},
	}
}

// Train implements agents.Trainer.
func (s *ATMSettings) Train(ctx context.Context, run *agents.Run) (agents.Tensors, error) {
	model := tabular.Of(run.Task.Dynamics)
	q, err := dp.FreeLookValues(ctx, run.Task, s.Discount)
	if err != nil {
		return nil, err
	}
	k := &knowledge{len(model.Actions), q, make([][]mass, len(q))}
	for pair := range k.successors {
		for _, o := range model.Outcomes(pair/k.controls, pair%k.controls) {
			if !o.Ends {
				k.successors[pair] = append(k.successors[pair], mass{int(o.Next), o.Probability})
			}
		}
	}
	return k.tensors(), nil
}

// Policy implements agents.Trainer.
func (s *ATMSettings) Policy(task *gym.Task, tensors agents.Tensors) (agents.Policy, error) {
	states, controls := size(task)
	q, badQ := tensors.Take("q", states, controls)
	rows, badModel := tensors.Take("model", len(tensors["model"].Values)/4, 4)
	if err := cmp.Or(badQ, badModel); err != nil {
		return nil, err
	}
	k := &knowledge{controls, convert[float64](q), make([][]mass, len(q))}
	valid := gym.Space{Fields: []gym.Field{gym.Choice("", states), gym.Choice("", controls), gym.Choice("", states)}}
	for row := range slices.Chunk(rows, 4) {
		if !valid.Contains(row[:3]) {
			return nil, errors.New("the policy names a state or a control that the task does not have")
		}
		pair := int(row[0])*controls + int(row[1])
		k.successors[pair] = append(k.successors[pair], mass{int(row[2]), float64(row[3])})
	}
	return play(task, func(random *gym.Stream) player { return newBeliever(k, task, s.Discount, random) }), nil
}
