package tabular

import (
	"fmt"
	"slices"

	"github.com/peekgym/peekgym/gym"
)

// Belief is what an episode's actions and observations say of its state. Rewards play no part, since no policy sees them.
type Belief struct {
	// Chances is by whole state. It is nil while too much of the episode is missing to tell.
	Chances []float64

	tick int64
	seen []float64
}

// Filter applies Bayes' rule to a task's moments. It never changes, so many lanes can share it.
type Filter struct {
	*Partial
	looking *gym.Looking
	direct  bool
}

// NewFilter returns a task's filter, or says why it has none.
func NewFilter(task *gym.Task) (*Filter, error) {
	h, err := faithful(task.Dynamics)
	if err != nil {
		return nil, fmt.Errorf("%s %w", task.Title(), err)
	}
	looking, err := task.Looking()
	if err != nil {
		return nil, err
	}
	return &Filter{h.partial(task), looking, task.Sight.Direct}, nil
}

// Next returns the belief after a moment, and leaves the one before as it was.
// After a gap there is none, until an episode begins or an observation leaves only one state.
func (f *Filter) Next(before Belief, m gym.Moment) Belief {
	after := Belief{tick: m.Tick, seen: m.Seen}
	if f.direct {
		after.seen = m.State[:1]
	}
	switch {
	case m.Tick == 0:
		after.Chances = f.start(after.seen)
	case m.Control == nil:
		// A restored snapshot does not say how its samples came about.
	case before.Chances != nil && m.Tick == before.tick+1 && !m.Resumed:
		after.Chances = f.observe(f.predict(before.Chances, m), m, after.seen, before.seen)
	default:
		// Any sample may be a repeat of the last, which is not known.
		possible := f.observe(slices.Repeat([]float64{1}, len(f.Model.States)), m, after.seen, after.seen)
		if !slices.ContainsFunc(possible, func(chance float64) bool { return chance > 0 && chance < 1 }) {
			after.Chances = possible
		}
	}
	return after
}

func (f *Filter) start(seen []float64) []float64 {
	chances := slices.Clone(f.Model.Starts)
	if f.SeenAtReset {
		weigh(chances, func(state int) float64 { return f.exactly(0, state, int32(seen[0])) })
	}
	return normalised(chances)
}

// predict keeps the outcomes that agree with whether the episode terminated, since an agent sees that too.
func (f *Filter) predict(chances []float64, m gym.Moment) []float64 {
	next := make([]float64, len(chances))
	for state, chance := range chances {
		if chance == 0 {
			continue
		}
		for _, o := range f.Model.Outcomes(state, int(m.Control[0])) {
			if o.Ends == m.Terminated {
				next[o.Next] += chance * o.Probability
			}
		}
	}
	return next
}

func (f *Filter) observe(chances []float64, m gym.Moment, seen, last []float64) []float64 {
	if f.Signal != nil {
		first := int(m.Control[0]) * len(chances)
		weigh(chances, func(state int) float64 { return f.Signal.chance(first+state, int32(seen[0])) })
		return normalised(chances)
	}
	for sensor, look := range m.Looks {
		if f.direct {
			look = gym.Look{Accuracy: 1, Arrived: true}
		}
		// A look that was not bought says nothing.
		if look.Accuracy > 0 {
			weigh(chances, func(state int) float64 {
				return f.Likelihood(sensor, state, look, int32(seen[sensor]), int32(last[sensor]))
			})
		}
	}
	return normalised(chances)
}

// Likelihood is the chance, in a whole state, that a sensor's field goes from last to reading.
// Where observations show arrivals, it is that of the look's arrival as well.
func (f *Filter) Likelihood(sensor, state int, look gym.Look, reading, last int32) float64 {
	fresh, comes := f.exactly(sensor, state, reading), 1-f.looking.Loss
	switch {
	case f.looking.Rough && look.Accuracy == 0:
		return 1 / float64(len(f.Shown))
	case f.looking.Rough:
		fresh = look.Accuracy*fresh + (1-look.Accuracy)/float64(len(f.Shown))
	case look.Accuracy == 0:
		comes = 0
	}
	stale := 0.0
	if reading == last {
		stale = 1 - comes
	}
	switch {
	case !f.looking.ShowsArrival:
		return comes*fresh + stale
	case look.Arrived:
		return comes * fresh
	}
	return stale
}

// exactly is the chance of a reading from a look that has no noise and is not lost.
func (f *Filter) exactly(sensor, state int, reading int32) float64 {
	switch {
	case f.Gauges != nil:
		return f.Gauges[sensor].Readings.chance(state, reading)
	case state%len(f.Shown) == int(reading):
		return 1
	}
	return 0
}

func (r *Readings) chance(row int, reading int32) (sum float64) {
	for k := r.First[row]; k < r.First[row+1]; k++ {
		if r.Reading[k] == reading {
			sum += r.Chance[k]
		}
	}
	return sum
}

func weigh(chances []float64, likelihood func(state int) float64) {
	for state, chance := range chances {
		if chance > 0 {
			chances[state] *= likelihood(state)
		}
	}
}

// normalised returns nil if no state is left, as when the true one's chance has underflowed.
func normalised(chances []float64) []float64 {
	sum := 0.0
	for _, chance := range chances {
		sum += chance
	}
	if sum == 0 {
		return nil
	}
	for state := range chances {
		chances[state] /= sum
	}
	return chances
}
