package measure

import (
	"context"
	"math"
	"slices"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
)

// Dyna is act-then-measure with a model that it learns, and replays.
var Dyna = agents.Agent{
	Name: "dyna-atmq", Learns: true, Doc: "Act-then-measure that learns its model (Krale et al. 2023)",
	New: func(task *gym.Task) (agents.Trainer, error) {
		_, err := agents.Tables(task, "skip")
		return &DynaSettings{
			Length: Length{Episodes: 1000}, ATMSettings: ATMSettings{min(task.Rules.Discount, usualDiscount)},
			Rate: 0.1, Visits: 20, Optimism: 1, Replays: 25,
		}, err
	},
}

// DynaSettings are those of Dyna-ATMQ. With no replays it is ATMQ.
type DynaSettings struct {
	Length
	ATMSettings
	Rate     float64 `json:"rate" doc:"the step size" above:"0" max:"1"`
	Visits   int     `json:"visits" doc:"it looks, and is hopeful, until it has seen a state and control this often" min:"1"`
	Optimism float64 `json:"optimism" doc:"what it hopes that an untried control is worth"`
	Replays  int     `json:"replays" doc:"updates from the model after each tick" min:"0" max:"100000"`
}

type dyna struct {
	*DynaSettings
	*believer
	// By state and control: the hopeful values, the uses, and the count and mean reward of ticks with both ends seen.
	hope, uses, seen, reward []float64
	best                     []float64
	tried                    []int
	control                  int
}

// Train implements agents.Trainer.
func (s *DynaSettings) Train(ctx context.Context, run *agents.Run) (agents.Tensors, error) {
	states, controls := size(run.Task)
	n := states * controls
	k := &knowledge{controls, make([]float64, n), make([][]mass, n)}
	return s.train(ctx, run, &dyna{
		DynaSettings: s, believer: newBeliever(k, run.Task, s.Discount, &run.Random),
		hope: slices.Repeat([]float64{s.Optimism}, n), uses: make([]float64, n),
		seen: make([]float64, n), reward: make([]float64, n), best: make([]float64, states),
	})
}

func (d *dyna) act() (control int, look bool) {
	d.control = argmax(d.weigh(d.belief, d.hope), d.random)
	look = d.foresee(d.control)
	for _, m := range d.belief {
		pair := m.state*d.controls + d.control
		d.uses[pair] += m.weight
		// Twenty lucky ticks could hide a hazard for ever, so it goes on checking, ever more rarely.
		look = look || d.seen[pair] < float64(d.Visits) || len(d.belief) == 1 && d.seen[pair] < 2*math.Sqrt(d.uses[pair])
	}
	return d.control, look
}

func (d *dyna) learn(outcome gym.Outcome, next int, terminated bool) {
	// An ending alone must not be counted: the ticks that go on unseen would be missing beside it.
	if len(d.belief) == 1 && next != unseen {
		d.count(d.belief[0].state*d.controls+d.control, outcome.TaskReward, next, terminated)
	}
	for _, m := range d.belief {
		if pair := m.state*d.controls + d.control; d.seen[pair] > 0 {
			d.update(pair, d.Rate*m.weight, outcome.TaskReward)
		}
	}
	for range min(d.Replays, d.Replays*len(d.tried)) {
		pair := d.tried[d.random.Uint64()>>32*uint64(len(d.tried))>>32]
		d.update(pair, d.Rate, d.reward[pair])
	}
}

// count adds a tick to the model, whose probabilities are the shares of its counts.
func (d *dyna) count(pair int, reward float64, next int, terminated bool) {
	if d.seen[pair]++; d.seen[pair] == 1 {
		d.tried = append(d.tried, pair)
	}
	share := 1 / d.seen[pair]
	d.reward[pair] += share * (reward - d.reward[pair])
	for i := range d.successors[pair] {
		d.successors[pair][i].weight *= 1 - share
	}
	if !terminated {
		d.successors[pair] = add(d.successors[pair], next, share)
	}
}

func (d *dyna) update(pair int, rate, reward float64) {
	future := 0.0
	for _, to := range d.successors[pair] {
		future += to.weight * d.best[to.state]
	}
	q := d.q[pair] + rate*(reward+d.Discount*future-d.q[pair])
	d.q[pair], d.hope[pair] = q, q
	if unknown := 1 - d.seen[pair]/float64(d.Visits); unknown > 0 && q < d.Optimism {
		d.hope[pair] += unknown * (d.Optimism - q)
	}
	state := int(uint32(pair) / uint32(d.controls))
	d.best[state] = slices.Max(d.row(state))
}

// Policy implements agents.Trainer.
func (s *DynaSettings) Policy(task *gym.Task, tensors agents.Tensors) (agents.Policy, error) {
	return s.ATMSettings.Policy(task, tensors)
}
