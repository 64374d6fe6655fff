package belief

import (
	"context"

	"github.com/peekgym/peekgym/agents/solvers/pomdp"
	"github.com/peekgym/peekgym/gym/tabular"
)

// SensorWorth is what a sensor adds, net of its fees.
type SensorWorth struct {
	Name string `json:"name"`
	// Without is the value of the best policy found that never buys it, and Worth what the solution has over that.
	Without float64 `json:"without"`
	Worth   float64 `json:"worth"`
	// The true worth lies between Least and Most.
	Least float64 `json:"least"`
	Most  float64 `json:"most"`
}

// Trust is what comes of planning as if one regime always held.
type Trust struct {
	Name       string  `json:"name"`
	StartValue float64 `json:"start_value"`
	Loss       float64 `json:"loss"`
}

// mostCompared bounds the sensors, and the regimes, that each get a solve of their own.
const mostCompared = 8

// comparer solves narrower questions, with what is left of the budget. One that cannot be answered is left out.
type comparer struct {
	*question
	ctx     context.Context
	reserve *reusable
	left    float64
	// best is the best of their answers.
	best *answer
}

func (q *question) shareToCompare() float64 {
	if q.Signal != nil {
		return 0.03
	}
	return 0.35
}

func (c *comparer) try(q question, words *vocabulary, share float64, options pomdp.Options) *answer {
	if c.ctx.Err() != nil || c.left <= 0 {
		return nil
	}
	options.Budget = share * c.left
	a, err := q.solve(c.reserve.anew(c.ctx), words, options)
	if err != nil || a.Stopped == pomdp.Interrupted {
		return nil
	}
	c.left -= a.Spent
	return a
}

// narrower is try for a question whose policies the whole one allows too.
func (c *comparer) narrower(q question, share float64, options pomdp.Options) *answer {
	a := c.try(q, newVocabulary(), share, options)
	if a != nil && (c.best == nil || a.Value > c.best.Value) {
		c.best = a
	}
	return a
}

// roughly ends a search once its bounds agree in the digits that a comparison shows.
func roughly(lower, upper float64) bool { return upper-lower <= 1e-5*max(lower, -lower) }

func (c *comparer) compare(s *Solution, whole *answer) {
	if c.Signal != nil {
		deaf := *c.question
		deaf.deaf = true
		if a := c.narrower(deaf, min(1, c.shareToCompare()*(c.left+whole.Spent)/c.left), pomdp.Options{Enough: roughly}); a != nil {
			s.Unseeing = &a.Value
		}
	} else {
		c.compareRegimes(s)
		c.compareSensors(s, whole)
		c.compareClocks(s)
	}
	if c.best != nil && c.best.Value > s.StartValue && !s.Optimal {
		// The narrower search was the luckier.
		s.adopt(c.best)
		s.Graph, s.Intervals, s.Expected = c.best.graph(), nil, nil
	}
	for i := range s.Regimes {
		s.Regimes[i].Loss = s.StartValue - s.Regimes[i].StartValue
	}
	for i := range s.Sensors {
		s.Sensors[i].Worth = max(0, s.StartValue-s.Sensors[i].Without)
	}
}

func (c *comparer) compareSensors(s *Solution, whole *answer) {
	if !c.task.Sight.Named() || len(c.Gauges) > mostCompared {
		return
	}
	for i, gauge := range c.Gauges {
		without := *c.question
		without.allows = func(asked []float64) bool { return asked[i] == 0 }
		if a := c.narrower(without, 0.6/float64(len(c.Gauges)-i+1), pomdp.Options{Enough: roughly}); a != nil {
			s.Sensors = append(s.Sensors, SensorWorth{
				Name: gauge.Name, Without: a.Value, Least: max(0, whole.Value-a.UpperBound), Most: max(0, whole.UpperBound-a.Value),
			})
		}
	}
}

func (c *comparer) compareRegimes(s *Solution) {
	if len(c.Regimes) < 2 {
		return
	}
	words := newVocabulary()
	truth, err := c.translate(words)
	if err != nil {
		return
	}
	for regime, name := range c.Regimes[:min(len(c.Regimes), mostCompared)] {
		trusting := c.trusting(regime)
		a := c.try(trusting, words, 0.15, pomdp.Options{Probes: trusting.eachState()})
		if a == nil {
			return
		}
		if value, err := pomdp.Value(c.reserve.anew(c.ctx), &truth.model, a.Controller); err == nil {
			s.Regimes = append(s.Regimes, Trust{Name: name, StartValue: value})
		}
	}
}

// trusting is the question as one who believes in a regime would put it. Its states are those that are shown.
func (q question) trusting(regime int) question {
	// What only another regime can do keeps a trace of a chance, so that the policy has an answer to it.
	const doubt = 1e-10
	shown := len(q.Shown)
	starts, tables := make([]float64, shown), make([]tabular.Table, len(q.tables))
	for state, chance := range q.starts {
		starts[q.shown(state)] += chance
	}
	for control, whole := range q.tables {
		t := tabular.Table{First: []int32{0}, Reward: whole.Reward[regime*shown:][:shown]}
		for state := range shown {
			for other := range q.Regimes {
				weight, row := doubt, other*shown+state
				if other == regime {
					weight = 1 - doubt*float64(len(q.Regimes)-1)
				}
				for k := whole.First[row]; k < whole.First[row+1]; k++ {
					t.Next = append(t.Next, int32(q.shown(int(whole.Next[k]))))
					t.Chance = append(t.Chance, weight*whole.Chance[k])
					t.Ends = append(t.Ends, whole.Ends != nil && whole.Ends[k])
				}
			}
			t.First = append(t.First, int32(len(t.Next)))
		}
		tables[control] = t
	}
	q.starts, q.tables = starts, tables
	return q
}

func (q *question) eachState() (probes []pomdp.Probe) {
	if !q.SeenAtReset || q.hidesLosses() || len(q.starts) > mostTabled {
		return nil
	}
	for state := range int32(len(q.starts)) {
		probes = append(probes, pomdp.Probe{States: []int32{state}, Masses: []float64{1}})
	}
	return probes
}
