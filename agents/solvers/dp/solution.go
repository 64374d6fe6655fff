package dp

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

// Solution is the best policy found, and what it is worth. Its JSON is that of its [Listing].
type Solution struct {
	Summary
	// Values is by state. It has NaN for one that cannot be reached and was left out.
	Values []float64
	// Schedule holds every decision.
	Schedule Schedule

	header                    *tabular.Header
	title                     string
	free, blind, mayNeverLook bool
}

// Listing is a solution with a decision for each state.
type Listing struct {
	Summary
	States []Decision `json:"states"`
}

// Summary is the part of a solution that does not grow with the states.
type Summary struct {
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
	// LastPeriod is set for an average if periods above it were neither tried nor ruled out.
	LastPeriod Ticks `json:"last_period,omitempty"`
	// DependsOnStart is true for an average that differs among the states that can be reached, and in which the episode runs.
	DependsOnStart bool `json:"depends_on_start,omitempty"`
	// Expected is nil if it was not asked for, or floating point cannot give it.
	Expected *Usage `json:"expected"`
}

// Brief returns the summary of whatever embeds it.
func (s *Summary) Brief() *Summary { return s }

// Listing spells the solution out.
func (s *Solution) Listing() Listing { return Listing{s.Summary, s.States()} }

// MarshalJSON implements json.Marshaler. A struct that adds fields must embed the Listing or the Summary instead.
func (s *Solution) MarshalJSON() ([]byte, error) { return json.Marshal(s.Listing()) }

// First is the policy with which an episode begins.
func (s *Solution) First() Policy { return s.Schedule.first() }

// States builds the decisions with which an episode begins.
func (s *Solution) States() []Decision {
	states, actions := Labels(s.header.States), Labels(s.header.Actions)
	decisions := make([]Decision, len(states))
	for state, label := range states {
		decisions[state] = s.decision(state, label, actions)
	}
	return decisions
}

// ListingBytes is about the memory that States takes.
func (s *Solution) ListingBytes() int {
	listed := 4 * len(s.Values)
	for _, choice := range s.First() {
		listed += s.listed(choice)
	}
	return 48 * listed
}

func (s *Solution) decision(state int, label any, actions []any) Decision {
	choice := s.First()[state]
	d := Decision{State: label, Actions: []any{}, Controls: []int32{}, Interval: choice.Ticks, Value: Worth(s.Values[state])}
	for tick := range s.listed(choice) {
		d.Actions = append(d.Actions, actions[choice.Control(tick)])
		d.Controls = append(d.Controls, choice.Control(tick))
	}
	return d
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

// Worth is a number that is null in JSON unless it is finite: NaN is the value of a state that was left out, and +Inf an endless count.
type Worth float64

// MarshalJSON implements json.Marshaler.
func (w Worth) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(w)) || math.IsInf(float64(w), 0) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(w))
}

// shown returns values with NaN for the states that were left out.
func (p *problem) shown(values []float64) []float64 {
	shown := slices.Clone(values)
	for state, decides := range p.decides {
		if !decides && !p.model.Terminal(state) {
			shown[state] = math.NaN()
		}
	}
	return shown
}

// differ reports whether some values differ among the states that decide and can be reached.
func (p *problem) differ(values []float64) bool {
	least, greatest := math.Inf(1), math.Inf(-1)
	for state, x := range values {
		if p.decides[state] && p.reachable()[state] {
			least, greatest = min(least, x), max(greatest, x)
		}
	}
	return greatest > least && !meet(least, greatest)
}

func (p *problem) describe(task *gym.Task, objective string, a *answer) *Solution {
	header := p.model.Header // A copy, so that the solution does not keep the tables alive.
	s := &Solution{
		Summary: Summary{
			Task: task.ID, Sensing: task.Rules.Sensing, Objective: objective, StartValue: p.startValue(a.values), UpperBound: a.bound,
			Cap: p.longest, EveryTick: a.everyTick, BestClock: a.bestClock, LastPeriod: a.lastPeriod,
			DependsOnStart: objective == Average && p.differ(a.values),
		},
		Values: p.shown(a.values), Schedule: a.schedule,
		header: &header, title: task.Title(), free: p.free, blind: p.blind, mayNeverLook: p.mayNeverLook,
	}
	s.Optimal = meet(s.StartValue, s.UpperBound) || s.UpperBound <= s.StartValue+16*a.doubt
	if s.Optimal {
		s.UpperBound = s.StartValue
	}
	s.Optimal = s.Optimal || a.nearlyMeets
	if objective == Horizon {
		s.MaxTicks, _ = timeLimits(task, true)
	}
	s.MaxInterval = p.longestIn(a.schedule)
	s.AtMaxInterval = s.MaxInterval == p.longest && p.longest != Never && p.blind
	return s
}

// listed is how many of a choice's controls its decision shows.
func (s *Solution) listed(choice Choice) int {
	if s.free {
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
			if choice.Ticks > longest && (p.model.Starts[state] > 0 || p.reachable()[state]) {
				longest = choice.Ticks
			}
		}
	}
	return longest
}

// Labels returns names as they are, or as numbers if they only count from 0.
func Labels(names []string) []any {
	labels, numbered := make([]any, len(names)), areNumbered(names)
	for i, name := range names {
		if numbered {
			labels[i] = i
		} else {
			labels[i] = name
		}
	}
	return labels
}

func areNumbered(names []string) bool {
	for i, name := range names {
		number, err := strconv.Atoi(name)
		isPlain := name == "0" || err == nil && name[0] > '0'
		if !isPlain || number != i {
			return false
		}
	}
	return true
}
