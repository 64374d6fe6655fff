package tabular_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/gymtest"
	"github.com/peekgym/peekgym/gym/sense"
	"github.com/peekgym/peekgym/gym/tabular"
)

const states, actions = 3, 2

// chances draws a distribution in which some entries are 0.
func chances(random *gym.Stream, count int) []float64 {
	all := make([]float64, count)
	all[random.Below(count)] = 0.2
	sum := 0.0
	for i := range all {
		all[i] += max(0, random.Float64()-0.25)
		sum += all[i]
	}
	for i := range all {
		all[i] /= sum
	}
	return all
}

func randomRows(random *gym.Stream) func(state, action int) []tabular.Outcome {
	var rows [states][actions][]tabular.Outcome
	for row := range states * actions {
		own := &rows[row/actions][row%actions]
		for next, p := range chances(random, states) {
			*own = append(*own, tabular.Outcome{Probability: p, Next: int32(next), Reward: random.Signed()})
		}
	}
	return func(state, action int) []tabular.Outcome { return rows[state][action] }
}

func randomReadings(random *gym.Stream, rows, count int) *tabular.Readings {
	readings := &tabular.Readings{Names: tabular.Numbered(count)}
	for range rows {
		for reading, p := range chances(random, count) {
			readings.Add(reading, p)
		}
		readings.EndRow()
	}
	return readings
}

// bySignal tells from a reward all that it was paid for.
type bySignal struct{}

func (bySignal) Reward(state, action, next, signal int) float64 {
	return float64(1000*state + 100*action + 10*next + signal)
}

// built is a Config of dynamics that exist already.
type built struct{ dynamics gym.Dynamics }

func (b *built) Build() (gym.Dynamics, error) { return b.dynamics, nil }

func catalogOf(kinds map[string]gym.Dynamics) gym.Catalog {
	catalog := gym.Catalog{Sensings: sense.All()}
	for id, dynamics := range kinds {
		catalog = catalog.With(gym.Entry{ID: id, Config: func() gym.Config { return &built{dynamics} }})
	}
	return catalog
}

func randomKinds(seed int) map[string]gym.Dynamics {
	random := new(gym.Stream(seed))
	header := tabular.Header{States: tabular.Numbered(states), Actions: tabular.Numbered(actions), Starts: chances(random, states), Idle: tabular.NoIdle}
	var all []tabular.Regime
	for i, start := range chances(random, 3) {
		all = append(all, tabular.Regime{Name: fmt.Sprint("r", i), Start: start, Next: chances(random, 3), Row: randomRows(random)})
	}
	all[2].Next = nil
	withSensors := func(h *tabular.Hidden) *tabular.Hidden {
		return h.WithSensor("rough", 0.25, randomReadings(random, states, 2)).WithSensor("exact", 2, nil).
			WithSensor("wide", 0, randomReadings(random, states, 4))
	}
	plain, regimes := tabular.New(header, randomRows(random)), tabular.NewRegimes(header, all)
	return map[string]gym.Dynamics{
		"plain": plain, "regimes": regimes, "sensors": withSensors(tabular.NewHidden(plain)), "both": withSensors(regimes),
		"signal": tabular.NewSignalled(plain, randomReadings(random, states*actions, 4), nil),
	}
}

func TestHiddenTasksConform(t *testing.T) {
	catalog := catalogOf(randomKinds(1))
	for _, id := range []string{"both", "signal"} {
		for i, variant := range gymtest.Variants(t, catalog, id) {
			gymtest.Env(t, variant.Make, variant.Make, gymtest.Modes[i%len(gymtest.Modes)])
		}
	}
}

// A filter that knows only PartialOf and Looking must foresee the true state, in each lane, as well as it claims to.
// That holds the start, the ticks, the readings, the losses and the budget to what those two say.
func TestABeliefFromTheTablesIsCalibrated(t *testing.T) {
	for seed := range 2 {
		kinds := randomKinds(seed)
		for id := range kinds {
			catalog := catalogOf(map[string]gym.Dynamics{id: kinds[id]})
			if id != "signal" {
				catalog.Entries[0].Example = gym.Options{"cost": 0.5}
			}
			for _, variant := range gymtest.Variants(t, catalog, id) {
				t.Run(fmt.Sprint(seed, "/", id, "/", variant.Name), func(t *testing.T) {
					looking, err := variant.Task.Looking()
					if variant.Task.Sight.Delay > 0 {
						require.ErrorContains(t, err, "delay")
						return
					}
					require.NoError(t, err)
					partial, err := tabular.PartialOf(variant.Task)
					require.NoError(t, err)
					checkCalibration(t, variant.Task, partial, looking)
				})
			}
		}
	}
}

// surprises sum, for each kind of event, how far they fall from their forecast chances.
type surprises map[[3]int]struct{ excess, variance float64 }

func (all surprises) add(kind [3]int, happened bool, chance float64) {
	s := all[kind]
	s.excess -= chance
	if happened {
		s.excess++
	}
	s.variance += chance * (1 - chance)
	all[kind] = s
}

func (all surprises) check(t *testing.T) {
	for kind, s := range all {
		require.LessOrEqual(t, math.Abs(s.excess), 5*math.Sqrt(max(s.variance, 0))+2, kind)
	}
}

// follower holds one lane's observations against the filter.
type follower struct {
	*tabular.Partial
	*gym.Looking
	filter   *tabular.Filter
	belief   tabular.Belief
	readings []int32
	left     float64
}

// forecast holds each value of a gauge's field against its chance in the true state.
func (f *follower) forecast(seen surprises, truth, gauge int, accuracy float64, reading int32, arrived bool) {
	for value := range int32(len(f.Gauges[gauge].Readings.Names)) {
		happened := reading == value && (arrived || !f.ShowsArrival)
		chance := f.filter.Likelihood(gauge, truth, gym.Look{Accuracy: accuracy, Arrived: true}, value, f.readings[gauge])
		seen.add([3]int{gauge, int(4 * accuracy), int(4 * chance)}, happened, chance)
	}
}

func (f *follower) follow(t *testing.T, seen surprises, truth int, move gym.Move, observation []float32) (fee float64) {
	readings, arrived := make([]int32, len(f.readings)), make([]bool, len(f.readings))
	f.Decode(readings, arrived, observation)
	for g, gauge := range f.Gauges {
		accuracy := min(move.Accuracy[g], f.left)
		f.left -= accuracy
		fee += accuracy * gauge.Fee
		f.forecast(seen, truth, g, accuracy, readings[g], arrived[g])
	}
	if f.belief.Chances == nil {
		t.Fatalf("the tables rule out %v after %+v", observation, move)
	}
	f.readings = readings
	return fee
}

func checkCalibration(t *testing.T, task *gym.Task, partial *tabular.Partial, looking *gym.Looking) {
	const lanes, longest = 600, 2
	env, err := task.New(gym.Batch{Lanes: lanes})
	require.NoError(t, err)
	truths := make([]int, lanes)
	filter, err := tabular.NewFilter(task)
	require.NoError(t, err)
	filters, sensors := make([]follower, lanes), len(task.Sight.Sensors)
	for lane := range filters {
		filters[lane] = follower{Partial: partial, Looking: looking, filter: filter, readings: make([]int32, sensors), left: looking.MaxLooks}
	}
	env.Film(lanes, func(lane int, m gym.Moment) {
		truths[lane] = partial.Locate(m.State)
		filters[lane].belief = filter.Next(filters[lane].belief, m)
	})
	spec := env.Spec()
	out := gym.NewResult(spec)
	require.NoError(t, env.Reset(gym.Seeded(7), out))
	observation := func(lane int) []float32 { return out.Observation[lane*task.Sight.Observation.Width():] }

	for lane := range filters {
		looking.Decode(filters[lane].readings, make([]bool, sensors), observation(lane))
	}
	random, width := gym.Stream(3), task.Sight.Action.Width()
	rows, moves := make([]float32, lanes*width), make([]gym.Move, lanes)
	seen := surprises{}
	for range task.Rules.MaxTicks / longest {
		for lane := range moves {
			moves[lane] = gym.Move{Controls: []float32{float32(random.Below(actions))}, Ticks: 1}
			if task.Sight.MultiTick {
				moves[lane].Ticks += random.Below(longest)
			}
			for range sensors {
				moves[lane].Accuracy = append(moves[lane].Accuracy, looking.Accuracies[random.Below(len(looking.Accuracies))])
			}
			looking.Encode(rows[lane*width:][:width], moves[lane])
		}
		require.NoError(t, env.Step(rows, out))
		// A belief's errors last, so only those of one step are independent.
		believed := surprises{}
		for lane := range filters {
			fee := filters[lane].follow(t, seen, truths[lane], moves[lane], observation(lane))
			if cost := spec.Outcome(out, lane).Cost; cost != fee {
				t.Fatalf("%+v cost %v, not %v", moves[lane], cost, fee)
			}
			for state, p := range filters[lane].belief.Chances {
				believed.add([3]int{state, int(3 * p)}, truths[lane] == state, p)
			}
		}
		believed.check(t)
	}
	seen.check(t)
}
