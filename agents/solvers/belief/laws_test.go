package belief_test

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/solvers/belief"
	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

var seeds = flag.Uint64("seeds", 2, "how many random models each law is tried on, for each set of options")

func eachCase(t *testing.T, all []gym.Options, test func(t *testing.T, seed uint64, options gym.Options)) {
	for i, options := range all {
		for seed := range *seeds {
			seed += uint64(i) * *seeds
			t.Run(fmt.Sprint(options, seed), func(t *testing.T) { test(t, seed, options) })
		}
	}
}

// searcher tries every action after every history. What an agent is shown is kept as it would be by the environment.
type searcher struct {
	*tabular.Partial
	task     *gym.Task
	levels   []float64
	loss     float64
	showsAge bool
}

// outcome is what one sensor leaves on show, and whether it came just now.
type outcome struct {
	shows   int
	arrived bool
}

func (s *searcher) outcomes(gauge, state int, accuracy float64, last int) map[outcome]float64 {
	isNoisy, r := s.task.Rules.Sensing == "noise", s.Gauges[gauge].Readings
	arrives := 1 - s.loss
	if accuracy == 0 && !isNoisy {
		arrives = 0
	} else if accuracy == 0 {
		arrives = 1
	}
	all := map[outcome]float64{{last, false}: 1 - arrives}
	for shows := range r.Names {
		all[outcome{shows, s.showsAge}] += arrives * (1 - accuracy) / float64(len(r.Names))
	}
	for k := r.First[state]; k < r.First[state+1]; k++ {
		all[outcome{int(r.Reading[k]), s.showsAge}] += arrives * accuracy * r.Chance[k]
	}
	return all
}

// best is for masses that need not sum to 1. The second gauge, if there is none, shows nothing.
func (s *searcher) best(masses []float64, last [2]int, looks float64, ticks int) float64 {
	if ticks == 0 || floats.Sum(masses) == 0 {
		return 0
	}
	best, secondLevels := math.Inf(-1), []float64{0}
	if len(s.Gauges) > 1 {
		secondLevels = s.levels
	}
	for action := range s.Model.Actions {
		earned, reached := s.task.Fees.Bonus*floats.Sum(masses), make([]float64, len(masses))
		for state, mass := range masses {
			for _, o := range s.Model.Outcomes(state, action) {
				earned += mass * o.Probability * o.Reward
				if !o.Ends {
					reached[o.Next] += mass * o.Probability
				}
			}
		}
		for _, first := range s.levels {
			for _, second := range secondLevels {
				first = min(first, looks)
				second = min(second, looks-first)
				value := earned - floats.Sum(masses)*(first*s.Gauges[0].Fee+second*s.Gauges[len(s.Gauges)-1].Fee)
				for shown, after := range s.split(reached, [2]float64{first, second}, last, ticks) {
					value += s.task.Rules.Discount * s.best(after, [2]int{shown[0].shows, shown[1].shows}, looks-first-second, ticks-1)
				}
				best = max(best, value)
			}
		}
	}
	return best
}

func (s *searcher) split(reached []float64, accuracy [2]float64, last [2]int, ticks int) map[[2]outcome][]float64 {
	parts := map[[2]outcome][]float64{}
	for state := 0; state < len(reached) && ticks > 1; state++ {
		seconds := map[outcome]float64{{}: 1}
		if len(s.Gauges) > 1 {
			seconds = s.outcomes(1, state, accuracy[1], last[1])
		}
		for first, p := range s.outcomes(0, state, accuracy[0], last[0]) {
			for second, q := range seconds {
				key := [2]outcome{first, second}
				if parts[key] == nil {
					parts[key] = make([]float64, len(reached))
				}
				parts[key][state] += reached[state] * p * q
			}
		}
	}
	return parts
}

func bruteForce(t *testing.T, task *gym.Task, options gym.Options, ticks int) (value float64) {
	partial, err := tabular.PartialOf(task)
	require.NoError(t, err)
	s := &searcher{Partial: partial, task: task, showsAge: task.Sight.Observation.Has(gym.RoleAge)}
	s.levels = map[string][]float64{"full": {1}, "skip": {0, 1}, "select": {0, 1}, "noise": {0, 0.25, 0.5, 0.75, 1}}[task.Rules.Sensing]
	s.loss, _ = options["loss"].(float64)
	looks, isLimited := options["max_looks"].(float64)
	if !isLimited {
		looks = math.Inf(1)
	}
	if task.Rules.Sensing == "select" {
		return s.best(partial.Model.Starts, [2]int{-1, -1}, looks, ticks)
	}
	for shown := range partial.Shown {
		masses := slices.Clone(partial.Model.Starts)
		for state := range masses {
			if state%len(partial.Shown) != shown {
				masses[state] = 0
			}
		}
		value += s.best(masses, [2]int{shown}, looks, ticks)
	}
	return value
}

var oneTickOptions = []gym.Options{
	{"sensing": "select"},
	{"sensing": "select", "loss": 0.3},
	{"sensing": "select", "loss": 0.3, "show_age": false},
	{"sensing": "select", "max_looks": 2.0, "pricing": "bonus"},
	{"sensing": "noise"},
	{"sensing": "noise", "max_looks": 0.6},
	{"sensing": "noise", "loss": 0.4},
	{"sensing": "skip"},
	{"sensing": "skip", "max_looks": 1.0, "loss": 0.5},
	{"sensing": "skip", "loss": 0.5, "show_age": false},
	{"sensing": "full", "loss": 0.5},
	{"sensing": "full", "max_looks": 1.0},
}

func TestBoundsEncloseTheBruteForceOptimum(t *testing.T) {
	const ticks = 3
	eachCase(t, oneTickOptions, func(t *testing.T, seed uint64, options gym.Options) {
		model := randomModel(seed, featuresOf(seed, options))
		task := build(t, "Tabular-v0", model, options, gym.Options{"max_ticks": ticks, "discount": 1 - 0.1*float64(seed%2)})
		want := bruteForce(t, task, options, ticks)
		for _, budget := range []float64{1e-9, 1e-3, 1} {
			got := solve(t, task, settings(budget))
			require.LessOrEqual(t, got.StartValue, want+1e-12)
			require.GreaterOrEqual(t, got.UpperBound, want-1e-12)
			require.True(t, got.Optimal || budget < 1)
			if got.Optimal {
				require.InDelta(t, want, got.StartValue, 1e-5)
			}
		}
	})
}

var multiTickOptions = []gym.Options{
	{"sensing": "interval", "max_interval": 4},
	{"sensing": "interval", "max_interval": 3, "fee_timing": "start", "pricing": "bonus"},
	{"sensing": "plan", "max_interval": 3},
	{"sensing": "plan", "max_interval": 7, "fee_timing": "start"},
}

func TestExactLooksGiveWhatTheExactSolverDoes(t *testing.T) {
	all := append([]gym.Options{{"sensing": "skip"}, {"sensing": "interval"}, {"sensing": "plan", "fee_timing": "start"}, {"sensing": "full"}}, multiTickOptions...)
	eachCase(t, all, func(t *testing.T, seed uint64, options gym.Options) {
		has := featuresOf(seed, options)
		has.regimes = false
		for _, limit := range []gym.Options{nil, {"max_ticks": 1}, {"max_ticks": 7}, {"max_ticks": 4, "discount": 1}} {
			task := build(t, "Tabular-v0", randomModel(seed, has), options, limit)
			want, err := dp.Solve(t.Context(), task, settings(0.05))
			require.NoError(t, err)
			got := solve(t, task, settings(0.3))
			require.Equal(t, want.Question(), got.Question())
			require.LessOrEqual(t, got.StartValue, want.UpperBound+1e-9)
			require.GreaterOrEqual(t, got.UpperBound, want.StartValue-1e-9)
			require.InDelta(t, got.StartValue, got.UpperBound, 1e-4)
		}
	})
}

func requireEarns(t *testing.T, task *gym.Task, policy *belief.Policy, want float64) *agents.Episodes {
	t.Helper()
	tensors, err := policy.Pack()
	require.NoError(t, err)
	play, err := belief.Play(task, tensors)
	require.NoError(t, err)
	episodes, err := agents.Evaluate(t.Context(), agents.Local(task), play, 12000, 0)
	require.NoError(t, err)
	requireMean(t, want, episodes.DiscountedReturn)
	return episodes
}

func requireMean(t *testing.T, want float64, sample []float64) {
	t.Helper()
	mean, deviation := stat.MeanStdDev(sample, nil)
	require.InDelta(t, want, mean, 4.5*stat.StdErr(deviation, float64(len(sample)))+1e-4)
}

func TestPoliciesEarnTheirValue(t *testing.T) {
	scarce := []gym.Options{
		{"sensing": "interval", "max_interval": 4, "loss": 0.4},
		{"sensing": "interval", "max_interval": 4, "max_looks": 2, "fee_timing": "start"},
		{"sensing": "plan", "max_interval": 4, "max_looks": 2, "loss": 0.3},
		{"sensing": "select", "flat_actions": true},
	}
	eachCase(t, slices.Concat(oneTickOptions, multiTickOptions, scarce), func(t *testing.T, seed uint64, options gym.Options) {
		how := settings(0.02)
		how.AsPlayed = true
		model := randomModel(seed, featuresOf(seed, options))
		endless := build(t, "Tabular-v0", model, options, gym.Options{"max_ticks": 50})
		got := solve(t, endless, how)
		require.Equal(t, dp.Discounted, got.Objective)
		requireEarns(t, endless, got.Policy(), got.StartValue)

		how.SkipClocks = false
		short := build(t, "Tabular-v0", model, options, gym.Options{"max_ticks": 6, "discount": 1})
		got = solve(t, short, how)
		episodes := requireEarns(t, short, got.Policy(), got.StartValue)
		if got.Expected != nil {
			requireMean(t, float64(got.Expected.Looks), episodes.Looks)
			requireMean(t, float64(got.Expected.Fees), episodes.Cost)
		}
		if got.BestClock != nil {
			require.LessOrEqual(t, got.BestClock.StartValue, got.StartValue+1e-5)
		}
	})
}
