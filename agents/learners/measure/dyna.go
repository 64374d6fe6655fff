package measure

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/interrupt"
)

// Dyna is act-then-measure with a model that it learns, and replays.
var Dyna = agents.Agent{
	Name: "dyna-atmq", Learns: true, Doc: "Act-then-measure that learns its model (Krale et al. 2023)",
	Revision: "0.2.0",
	New: func(task *gym.Task) (agents.Trainer, error) {
		err := check(task, agents.Finite)
		return &DynaSettings{
			// After the published 1,000 episodes, an unlucky seed still misjudges a look that only just pays.
			Length: Length{Episodes: 5000}, ATMSettings: usualATM(task),
			Rate: 0.1, Visits: 20, Optimism: 1, Replays: 25,
		}, err
	},
}

// DynaSettings are those of Dyna-ATMQ. With no replays it explores as ATMQ does.
type DynaSettings struct {
	Length
	ATMSettings
	Rate     float64 `json:"rate" doc:"the step size" above:"0" max:"1"`
	Visits   int     `json:"visits" doc:"it looks, and is hopeful, until it has seen a state and control this often" min:"1"`
	Optimism float64 `json:"optimism" doc:"what it hopes that an untried control is worth, unless twice the state's best value is more"`
	Replays  int     `json:"replays" doc:"updates from the model after each tick" min:"0" max:"100000"`
}

type dyna struct {
	*DynaSettings
	*believer
	task   *gym.Task
	random *gym.Stream
	// By state and control: the hopeful values, the uses, and the count of ticks with both ends seen.
	hope, uses, counts []float64
	tried              []int
	control            int
}

// Train implements agents.Trainer.
func (s *DynaSettings) Train(ctx context.Context, run *agents.Run) (agents.Tensors, error) {
	k := newKnowledge(run.Task, s.Discount)
	pairs := len(k.q)
	return s.train(ctx, run, &dyna{
		DynaSettings: s, believer: newBeliever(k), task: run.Task, random: &run.Random,
		hope: make([]float64, pairs), uses: make([]float64, pairs), counts: make([]float64, pairs),
	})
}

func (d *dyna) begin(state int) {
	d.starts = addInOrder(d.starts, state, 1)
	d.see(state)
}

func (d *dyna) act() (control int, look bool) {
	for _, m := range d.belief {
		d.encourage(m.state)
	}
	d.control = argmax(d.weigh(d.hope), d.random)
	d.predict(d.control)
	for _, m := range d.belief {
		d.uses[d.pair(m.state)] += m.weight
	}
	return d.control, d.shortSighted(d.task.Rules.MaxInterval) || d.curious()
}

func (d *dyna) pair(state int) int { return state*d.controls + d.control }

// encourage sets a state's hopeful values. The hope is above its best value, or large values would end the search.
func (d *dyna) encourage(state int) {
	ceiling := max(d.Optimism, 2*slices.Max(d.row(state)))
	for control, q := range d.row(state) {
		pair := state*d.controls + control
		unknown := max(0, 1-d.counts[pair]/float64(d.Visits))
		d.hope[pair] = q + unknown*max(0, ceiling-q)
	}
}

// curious reports whether to look for the model's sake.
func (d *dyna) curious() bool {
	for _, m := range d.belief {
		if d.counts[d.pair(m.state)] < float64(d.Visits) {
			return true
		}
	}
	if len(d.belief) > 1 {
		return false
	}
	pair := d.pair(d.belief[0].state)
	// Twenty lucky ticks could hide a hazard for ever, so it goes on checking, ever more rarely.
	if d.counts[pair] < 2*math.Sqrt(d.uses[pair]) {
		return true
	}
	// Only looks can correct a regret that is counted too low, so it has the benefit of the doubt:
	// for chances that are a little off, and for an outcome not yet met (the rule of three).
	miscounted := d.regret() * 8 / math.Sqrt(d.counts[pair])
	unmet := math.Abs(d.informed(d.next)) * 3 / d.counts[pair]
	return d.regret()+miscounted+unmet >= d.cost
}

func (d *dyna) learn(t *agents.Transition, next int) {
	// An ending alone must not be counted: the ticks that go on unseen would be missing beside it.
	if len(d.belief) == 1 && !d.lost && next != unseen {
		d.count(d.pair(d.belief[0].state), t.TaskReward, next, t.Terminated)
	}
	for _, m := range d.belief {
		pair := d.pair(m.state)
		if d.counts[pair] > 0 {
			d.update(pair, d.Rate*m.weight, t.TaskReward)
		}
	}
	d.replay()
}

func (d *dyna) replay() {
	if len(d.tried) == 0 {
		return
	}
	for range d.Replays {
		pair := d.tried[d.random.Below(len(d.tried))]
		d.update(pair, d.Rate, d.reward[pair])
	}
}

// count adds a tick to the model, whose probabilities are the shares of its counts.
func (d *dyna) count(pair int, reward float64, next int, terminated bool) {
	if d.counts[pair] == 0 {
		d.tried = append(d.tried, pair)
	}
	d.counts[pair]++
	share := 1 / d.counts[pair]
	d.reward[pair] += share * (reward - d.reward[pair])
	for i := range d.successors[pair] {
		d.successors[pair][i].weight *= 1 - share
	}
	if !terminated {
		d.successors[pair] = add(d.successors[pair], next, share)
	}
}

func (d *dyna) update(pair int, rate, reward float64) {
	d.q[pair] += rate * (reward + d.future(pair) - d.q[pair])
}

func (d *dyna) parts() []any {
	return []any{
		&d.q, &d.reward, &d.successors, &d.starts, &d.uses, &d.counts, &d.tried,
		&d.belief, &d.seen, &d.blind, &d.lost,
	}
}

// tensors plans on the model so far. An interrupt leaves that some time, since it asks for what has been learnt.
func (d *dyna) tensors(ctx context.Context) agents.Tensors {
	ctx, cancel := interrupt.Grace(ctx, 500*time.Millisecond)
	defer cancel()
	tensors, err := d.plan(ctx, d.task)
	if err != nil {
		// With no plan it looks by the published rule. If the values are too large to store, whoever plays them is told.
		return d.knowledge.tensors()
	}
	return tensors
}
