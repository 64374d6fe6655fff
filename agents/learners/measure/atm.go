package measure

import (
	"context"
	"slices"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

// ATM is act-then-measure with the task's own model.
var ATM = agents.Agent{
	Name: "atm", Doc: "Acts on its belief, and looks when the expected regret reaches the fee (Krale et al. 2023)",
	Revision: "0.2.0",
	New: func(task *gym.Task) (agents.Trainer, error) {
		err := check(task, agents.Tables)
		return new(usualATM(task)), err
	},
}

// ATMSettings are those of act-then-measure.
type ATMSettings struct {
	Discount float64 `json:"discount" doc:"the discount of its values" above:"0" below:"1"`
}

// usualATM keeps the task's discount, since a steeper one undervalues what a look shows.
// It stays below 1, where values cannot tell progress from waiting.
func usualATM(task *gym.Task) ATMSettings {
	return ATMSettings{Discount: min(task.Rules.Discount, 0.999)}
}

// Train implements agents.Trainer.
func (s *ATMSettings) Train(ctx context.Context, run *agents.Run) (agents.Tensors, error) {
	model := tabular.Of(run.Task.Dynamics)
	k := newKnowledge(run.Task, s.Discount)
	for pair := range k.successors {
		for _, o := range model.Outcomes(pair/k.controls, pair%k.controls) {
			k.reward[pair] += o.Probability * o.Reward
			if !o.Ends {
				k.successors[pair] = append(k.successors[pair], mass{int(o.Next), o.Probability})
			}
		}
	}
	for state, probability := range model.Starts {
		k.starts = append(k.starts, mass{state, probability})
	}
	return k.plan(ctx, run.Task)
}

// Policy implements agents.Trainer.
func (s *ATMSettings) Policy(task *gym.Task, tensors agents.Tensors) (agents.Policy, error) {
	k := newKnowledge(task, s.Discount)
	if err := k.load(tensors); err != nil {
		return nil, err
	}
	if _, planned := tensors["intervals"]; !planned {
		return play(task, func(random *gym.Stream) player {
			return &published{newBeliever(k), random, task.Rules.MaxInterval}
		}), nil
	}
	intervals, err := tensors.Take("intervals", k.states())
	if err != nil {
		return nil, err
	}
	affordable := k.cost <= slices.Max(k.q)-slices.Min(k.q)
	return play(task, func(*gym.Stream) player { return &atm{newBeliever(k), intervals, affordable} }), nil
}

// atm acts on its belief, and looks when it was planned to.
type atm struct {
	*believer
	intervals []float32
	// affordable is false if the fee is more than any two values differ by. Then even a lost agent does not look.
	affordable bool
}

func (a *atm) act() (control int, look bool) {
	control = a.best()
	a.predict(control)
	if a.lost {
		return control, a.affordable
	}
	return control, a.blind+1 == int(a.intervals[a.seen])
}

// published plays a file that has no planned looks.
type published struct {
	*believer
	random  *gym.Stream
	longest int
}

func (p *published) act() (control int, look bool) {
	control = argmax(p.weigh(p.q), p.random)
	p.predict(control)
	return control, p.shortSighted(p.longest)
}
