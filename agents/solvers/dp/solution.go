package dp

import (
	"encoding/json"
	"math"
	"strconv"

	"github.com/peekgym/peekgym/gym"
)

// Solution is the best policy found, and what it is worth.
type Solution struct {
	Task    string `json:"task"`
	Sensing string `json:"sensing"`
	// Objective names what the values are. MaxTicks is set for Horizon.
	Objective string `json:"objective"`
	MaxTicks  int    `json:"max_ticks,omitempty"`
	// StartValue is the policy's own value. No policy that the question allows has one above UpperBound.
	StartValue float64 `json:"start_value"`
	UpperBound float64 `json:"upper_bound"`
	// Optimal is true where the two meet.
	Optimal bool `json:"optimal"`
	// Cap is the longest interval that was allowed. AtMaxInterval is true if the policy waits that long, so that a larger cap might do better.
	Cap           Ticks `json:"cap"`
	AtMaxInterval bool  `json:"at_max_interval"`
	// MaxInterval is the least value of that option that plays the policy.
	MaxInterval Ticks `json:"max_interval"`
	// EveryTick and BestClock are nil where their values are not finite.
	EveryTick *Clock `json:"every_tick"`
	BestClock *Clock `json:"best_clock"`
	// States holds the decisions with which an episode begins, and Schedule all of them.
	States   []Decision `json:"states"`
	Schedule Schedule   `json:"-"`

	title               string
	blind, mayNeverLook bool
}

// Decision is what to do on seeing a state. States and actions are names, or numbers where the model has no names.
type Decision struct {
	State any `json:"state"`
	// Actions has one control. Under plan and skip it has one for each tick, or if there is
	// no next look, for the first ticks and then the one that is held. Controls has their indices.
	Actions  []any   `json:"actions"`
	Controls []int32 `json:"controls"`
	// Interval is the ticks until the next look; it is 0 where nothing is decided.
	Interval Ticks `json:"interval"`
	Value    Worth `json:"value"`
}

// Worth is a state's value. It is NaN, and null in JSON, for a state that cannot be reached and was left out.
type Worth float64

// MarshalJSON implements json.Marshaler.
func (w Worth) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(w)) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(w))
}

func (p *problem) worths(values []float64) []Worth {
	worths := make([]Worth, p.states)
	for state, x := range values {
		worths[state] = Worth(x)
		if !p.decides[state] && !p.model.Terminal(state) {
			worths[state] = Worth(math.NaN())
		}
	}
	return worths
}

func (p *problem) describe(task *gym.Task, objective string, a *answer) *Solution {
	s := &Solution{
		Task: task.ID, title: task.Title(), Sensing: task.Rules.Sensing, Objective: objective, StartValue: p.startValue(a.values), UpperBound: a.bound,
		Cap: p.longest, EveryTick: a.everyTick, BestClock: a.bestClock, Schedule: a.schedule, blind: p.blind, mayNeverLook: p.mayNeverLook,
	}
	s.Optimal = meet(s.StartValue, s.UpperBound) || s.UpperBound <= s.StartValue+16*a.doubt
	if s.Optimal {
		s.UpperBound = s.StartValue
	}
	if objective == Horizon {
		s.MaxTicks, _ = timeLimits(task, true)
	}
	s.MaxInterval = p.longestIn(a.schedule)
	s.AtMaxInterval = s.MaxInterval == p.longest && p.longest != Never && p.blind

	states, actions, worths := Labels(p.model.States), Labels(p.model.Actions), p.worths(a.values)
	for state, choice := range a.schedule.first() {
		d := Decision{State: states[state], Actions: []any{}, Controls: []int32{}, Interval: choice.Ticks, Value: worths[state]}
		for tick := range p.listed(choice) {
			d.Actions, d.Controls = append(d.Actions, actions[choice.Control(tick)]), append(d.Controls, choice.Control(tick))
		}
		s.States = append(s.States, d)
	}
	return s
}

// listed is how many of a choice's controls its decision shows.
func (p *problem) listed(choice Choice) int {
	if p.free {
		return choice.spelt()
	}
	return min(1, choice.spelt())
}

// longestIn returns the longest interval that a schedule asks for, in a state that can be reached.
func (p *problem) longestIn(schedule Schedule) (longest Ticks) {
	for i, policy := range schedule {
		left := Ticks(i + 1)
		if i == len(schedule)-1 {
			left = p.horizon
		}
		for state, choice := range policy {
			if choice.Ticks == Never && left != Never {
				choice.Ticks = left + 1 // One more than the ticks left, so that the time limit comes first.
			}
			if p.reachable[state] {
				longest = max(longest, choice.Ticks)
			}
		}
	}
	return longest
}

// Labels returns names as they are, or as numbers if they only count from 0.
func Labels(names []string) []any {
	labels, numbered := make([]any, len(names)), true
	for i, name := range names {
		numbered = numbered && name == strconv.Itoa(i)
	}
	for i, name := range names {
		labels[i] = name
		if numbered {
			labels[i] = i
		}
	}
	return labels
}
