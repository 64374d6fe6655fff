package dp

import (
	"context"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
	"github.com/peekgym/peekgym/internal/parallel"
)

// Settings say how to search.
type Settings struct {
	Search string  `json:"search" doc:"under interval: try every interval, or stop at the first decline as the 1993 paper does" oneof:"exhaustive unimodal"`
	Budget float64 `json:"budget" doc:"under plan and skip: the seconds to spend on the search" above:"0" max:"86400"`
	// SkipClocks leaves out the comparison with fixed periods.
	SkipClocks bool `json:"-"`
	// unhurried lets only the count of operations end a search, for tests on slow machines.
	unhurried bool
}

// Defaults returns the usual settings.
func Defaults() Settings { return Settings{Search: "exhaustive", Budget: 1.6} }

// Solution is the best policy found, and what it is worth.
type Solution struct {
	Task    string `json:"task"`
	Sensing string `json:"sensing"`
	// StartValue is the policy's exact expected discounted return. No policy's is above UpperBound.
	StartValue float64 `json:"start_value"`
	UpperBound float64 `json:"upper_bound"`
	// Optimal is true where the two meet.
	Optimal bool `json:"optimal"`
	// AtMaxInterval is true if some state waits as long as it may, so that a larger max_interval might do better.
	AtMaxInterval bool `json:"at_max_interval"`
	// EveryTick and BestClock are nil where their values are not finite.
	EveryTick *Clock     `json:"every_tick"`
	BestClock *Clock     `json:"best_clock"`
	States    []Decision `json:"states"`
	Policy    Policy     `json:"-"`
}

// Decision is what to do on seeing a state. States and actions are names, or numbers where the model has no names.
type Decision struct {
	State any `json:"state"`
	// Actions has one control, or under plan and skip one for each tick. Controls has their indices.
	Actions  []any   `json:"actions"`
	Controls []int32 `json:"controls"`
	// Interval is the ticks until the next look; it is 0 in a terminal state.
	Interval int     `json:"interval"`
	Value    float64 `json:"value"`
}

// Footprint estimates the bytes that solving a task takes, and listing its result or its tables.
func Footprint(task *gym.Task) int {
	model := tabular.Of(task.Dynamics)
	if model == nil {
		return 0
	}
	// Three solvers each keep a vector for every tick of a string, and a basis for GMRES.
	perState, searches := 3*8*(task.Rules.MaxInterval+40)+1000, 0
	if task.Rules.Sensing == "full" {
		perState = 2000
	} else if task.Rules.Sensing != "interval" {
		perState += task.Rules.MaxInterval * (4*len(model.Actions) + 200)
		searches = parallel.Cores() * maxMasses * 100
	}
	return len(model.States)*perState + searches + 6*model.Footprint()
}

// Solve finds the best policy for a tabular task.
func Solve(ctx context.Context, task *gym.Task, settings Settings) (*Solution, error) {
	budget := time.Duration(settings.Budget * float64(time.Second))
	deadline := time.Now().Add(budget)
	if settings.unhurried {
		deadline = deadline.Add(time.Hour)
	}
	p, err := newProblem(task)
	if err != nil {
		return nil, err
	}
	v := p.intervals(p.longest)
	v.unimodal = settings.Search == "unimodal" && !p.free
	if _, err := v.solve(ctx, math.Inf(-1)); err != nil {
		return nil, err
	}
	s := &Solution{Task: task.ID, Sensing: task.Rules.Sensing, Policy: v.policy(), Optimal: true}
	values := slices.Clone(v.values)
	if v.unimodal {
		// The paper assumes that its search misses nothing. The bound does not.
		v.unimodal = false
		if _, err := v.solve(ctx, math.Inf(-1)); err != nil {
			return nil, err
		}
		s.Optimal = p.startValue(v.values) <= p.startValue(values)+100*p.tolerance(values)
	}
	s.UpperBound = p.startValue(v.values)
	if !settings.SkipClocks {
		if s.EveryTick, s.BestClock, err = p.clocks(ctx, v); err != nil {
			return nil, err
		}
	}
	if p.free {
		planned, err := p.plan(ctx, v, budget, deadline)
		if err != nil {
			return nil, err
		}
		s.Policy, values, s.UpperBound = planned.policy, planned.values, p.startValue(p.best(planned.ceiling))
		s.Optimal = planned.proved || s.UpperBound <= p.startValue(values)+100*p.tolerance(values)
	}
	if s.StartValue = p.startValue(values); s.Optimal {
		s.UpperBound = s.StartValue
	}
	s.describe(p, values)
	return s, nil
}

func (s *Solution) describe(p *problem, values []float64) {
	states, actions := Labels(p.model.States), Labels(p.model.Actions)
	for state, controls := range s.Policy {
		d := Decision{State: states[state], Actions: []any{}, Controls: []int32{}, Interval: len(controls), Value: values[state]}
		s.AtMaxInterval = s.AtMaxInterval || d.Interval == p.longest && s.Sensing != "full"
		if !p.free {
			controls = controls[:min(1, len(controls))]
		}
		for _, control := range controls {
			d.Actions, d.Controls = append(d.Actions, actions[control]), append(d.Controls, control)
		}
		s.States = append(s.States, d)
	}
}

// Labels returns names as they are, or as numbers if they only count from 0.
func Labels(names []string) []any {
	labels, numbered := make([]any, len(names)), true
	for i, name := range names {
		numbered = numbered && name == strconv.Itoa(i)
	}
	for i, name := range names {
		if labels[i] = name; numbered {
			labels[i] = i
		}
	}
	return labels
}
