package measure

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
)

// AMRL is Q-learning over a control and a look, which after a miss assumes the successor that it has counted most.
var AMRL = agents.Agent{
	Name: "amrl-q", Learns: true, Doc: "Q-learning that guesses the state when it does not look (Bellinger et al. 2021)",
	New: func(task *gym.Task) (agents.Trainer, error) {
		err := check(task, agents.Finite)
		return &AMRLSettings{
			Length: Length{Episodes: 1000}, Rate: 0.1, Patience: 100, Epsilon: 0.1, Curiosity: 0.1, Discount: min(task.Rules.Discount, usualDiscount),
		}, err
	},
}

// usualDiscount is that of the published runs. Undiscounted values cannot tell progress from waiting.
const usualDiscount = 0.95

// AMRLSettings are those of AMRL-Q.
type AMRLSettings struct {
	Length
	Rate      float64 `json:"rate" doc:"the first step size" above:"0" max:"1"`
	Patience  float64 `json:"patience" doc:"the updates of a value after which its step size has halved" above:"0"`
	Epsilon   float64 `json:"epsilon" doc:"the chance of a random action" min:"0" max:"1"`
	Curiosity float64 `json:"curiosity" doc:"the first value of actions that look; others start at 0"`
	Discount  float64 `json:"discount" doc:"the discount of its values" above:"0" max:"1"`
}

type amrl struct {
	*AMRLSettings
	controls int
	epsilon  float64
	random   *gym.Stream
	// q and updates are by state, control and look; likeliest and counts by state and control.
	q, updates []float64
	likeliest  []float32
	counts     [][]mass

	state, choice int
}

func (a *amrl) row(state int) []float64 { return a.q[state*2*a.controls:][:2*a.controls] }

func (a *amrl) pair() int { return a.state*a.controls + a.choice/2 }

func (a *amrl) guess(state int) int {
	if state == unseen {
		return int(a.likeliest[a.pair()])
	}
	return state
}

func (a *amrl) begin(state int) { a.state = state }

func (a *amrl) see(state int) { a.state = a.guess(state) }

func (a *amrl) act() (control int, look bool) {
	if u := a.random.Float64(); u < a.epsilon {
		a.choice = int(u / a.epsilon * float64(2*a.controls))
	} else {
		a.choice = argmax(a.row(a.state), a.random)
	}
	return a.choice / 2, a.choice%2 == 1
}

func (a *amrl) learn(t *agents.Transition, next int) {
	if i := a.pair(); next != unseen {
		a.counts[i] = add(a.counts[i], next, 1)
		a.likeliest[i] = float32(heaviest(a.counts[i]))
	}
	a.update(a.choice, t.Reward, a.guess(next), t.Terminated)
	if next != unseen && t.Terminated {
		// The published loop never pays for a look at an ending. Here it must be learnt, from the same ticks.
		a.update(a.choice-1, t.Reward+t.Cost, a.guess(unseen), t.Terminated)
	}
}

func (a *amrl) update(choice int, target float64, next int, terminated bool) {
	if !terminated {
		target += a.Discount * floats.Max(a.row(next))
	}
	i := a.state*2*a.controls + choice
	a.updates[i]++
	a.q[i] += a.Rate / (1 + a.updates[i]/a.Patience) * (target - a.q[i])
}

func (a *amrl) parts() []any { return []any{&a.q, &a.updates, &a.likeliest, &a.counts, &a.state} }

func (a *amrl) tensors(context.Context) agents.Tensors {
	states := len(a.likeliest) / a.controls
	return agents.Tensors{
		"q":         {Shape: []int{states, a.controls, 2}, Values: agents.Storable(a.q, 2*a.controls)},
		"likeliest": {Shape: []int{states, a.controls}, Values: slices.Clone(a.likeliest)},
	}
}

// Train implements agents.Trainer.
func (s *AMRLSettings) Train(ctx context.Context, run *agents.Run) (agents.Tensors, error) {
	states, controls := size(run.Task)
	a := &amrl{
		AMRLSettings: s, controls: controls, epsilon: s.Epsilon, random: &run.Random,
		q: slices.Repeat([]float64{0, s.Curiosity}, states*controls), updates: make([]float64, 2*states*controls),
		counts: make([][]mass, states*controls),
	}
	for pair := range a.counts {
		a.likeliest = append(a.likeliest, float32(pair/controls))
	}
	return s.train(ctx, run, a)
}

// Policy implements agents.Trainer.
func (s *AMRLSettings) Policy(task *gym.Task, tensors agents.Tensors) (agents.Policy, error) {
	states, controls := size(task)
	stored, badQ := tensors.Take("q", states, controls, 2)
	likeliest, badGuesses := tensors.Take("likeliest", states, controls)
	if err := cmp.Or(badQ, badGuesses); err != nil {
		return nil, err
	}
	if slices.Min(likeliest) < 0 || slices.Max(likeliest) >= float32(states) {
		return nil, errors.New("the policy names a state that the task does not have")
	}
	q := convert[float64](stored)
	return play(task, func(random *gym.Stream) player {
		return &amrl{AMRLSettings: s, controls: controls, random: random, q: q, likeliest: likeliest}
	}), nil
}
