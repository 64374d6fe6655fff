package belief_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/solvers/belief"
	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/gym"
)

func fromFile(t *testing.T, path string, options ...gym.Options) *gym.Task {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return build(t, "Tabular-v0", append(options, gym.Options{"model": gym.Attachment{Name: path, Content: content}})...)
}

func detailed(budget float64) dp.Settings {
	s := dp.Defaults()
	s.Budget = budget
	return s
}

// The values in these tests come from independent solvers.
func TestDoubtAboutTheChainShortensItsIntervals(t *testing.T) {
	s := solve(t, build(t, "ChainDrift-v0"), detailed(0.6))
	require.InDelta(t, -24.272, s.StartValue, 0.005)
	require.InDelta(t, -60.41, s.Regimes[0].StartValue, 0.005)
	require.InDelta(t, 60.41-24.272, s.Regimes[0].Loss, 0.01)
	require.InDelta(t, -29.75, s.Regimes[1].StartValue, 0.005)
	for state, want := range map[int][]int{0: {20, 12, 9, 7, 6}, 2: {13, 8, 5, 4, 3}, 4: {20, 12, 9, 7, 6}} {
		for i, chance := range []float64{0, 0.1, 0.25, 0.5, 1} {
			got := s.Intervals.States[state].Intervals[slices.Index(s.Intervals.Chances, chance)]
			require.InDelta(t, want[i], int(got), 1, "state %d at %v", state, chance)
		}
	}
	require.Equal(t, belief.Simplified, s.Graph.Kind)
	require.Less(t, s.Graph.StartValue, s.StartValue)
	require.Greater(t, s.Graph.StartValue, 1.01*s.StartValue)
	require.Contains(t, s.String(), "trusting the regime calm")
}

func TestRoughLooksAtTheChainDoNotPay(t *testing.T) {
	s := solve(t, build(t, "Chain-v0", gym.Options{"sensing": "noise", "cost": 1}), detailed(1))
	require.True(t, s.Optimal)
	require.InDelta(t, -4.0696, s.StartValue, 1e-4)
	require.InDelta(t, -5.995, *s.Unseeing, 1e-3)
	require.Equal(t, belief.Whole, s.Graph.Kind)
	var intervals []int
	for _, step := range s.Graph.Steps {
		intervals = append(intervals, len(step.Actions))
		require.Equal(t, []string{"look"}, step.Buys)
	}
	require.Equal(t, []int{12, 8, 5, 2, 12}, intervals)
}

func TestASensorIsWorthWhatItsLossCosts(t *testing.T) {
	const file = "../../../docs/models/filter.yaml"
	task := fromFile(t, file)
	s := solve(t, task, detailed(1))
	for i, other := range []gym.Options{{"inspect": 1.5}, {"pressure": 0.2}} {
		alone := solve(t, fromFile(t, file, gym.Options{"sensors": other}), settings(1))
		require.InDelta(t, s.StartValue-alone.StartValue, s.Sensors[i].Worth, 1e-3)
		require.LessOrEqual(t, s.Sensors[i].Least, s.Sensors[i].Worth)
		require.GreaterOrEqual(t, s.Sensors[i].Most, s.Sensors[i].Worth)
	}
	require.Greater(t, s.Sensors[0].Worth, 0.1)
}

func TestTheBestScheduleEarnsItsValue(t *testing.T) {
	task := build(t, "ChainDrift-v0", gym.Options{"discount": 0.95, "max_ticks": 250})
	how := detailed(0.3)
	how.AsPlayed = true
	want := solve(t, task, how).BestClock
	clock, err := belief.BestClock(t.Context(), task, how)
	require.NoError(t, err)
	episodes := requireEarns(t, task, clock, want.StartValue)
	require.Equal(t, float64(250/int(want.Period)), episodes.Looks[0])
	require.Equal(t, slices.Min(episodes.Looks), slices.Max(episodes.Looks))
}

func TestASignalIsPlannedFor(t *testing.T) {
	task := fromFile(t, "../../../docs/models/valve.pomdp", gym.Options{"max_ticks": 12})
	s := solve(t, task, detailed(0.1))
	requireEarns(t, task, s.Policy(), s.StartValue)
	require.Less(t, *s.Unseeing, s.StartValue)
}

func TestRunsAgreeOnAnyNumberOfCores(t *testing.T) {
	run := func() string {
		text, err := json.Marshal(solve(t, build(t, "ChainDrift-v0"), detailed(0.05)))
		require.NoError(t, err)
		return string(text)
	}
	want := run()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	require.Equal(t, want, run())
}

func TestAnInterruptKeepsBothBounds(t *testing.T) {
	for _, rounds := range []int{1, 8} {
		ctx, interrupt := context.WithCancel(t.Context())
		how := detailed(1000)
		var lowers, uppers []float64
		how.Progress = func(lower, upper float64) {
			lowers, uppers = append(lowers, lower), append(uppers, -upper)
			if len(lowers) == rounds {
				interrupt()
			}
		}
		s, err := belief.Solve(ctx, build(t, "ChainDrift-v0"), how)
		interrupt()
		require.NoError(t, err)
		require.Equal(t, "interrupted", s.Stopped)
		require.True(t, slices.IsSorted(lowers) && slices.IsSorted(uppers))
		require.GreaterOrEqual(t, s.StartValue, lowers[rounds-1]-1e-4)
		require.Less(t, s.StartValue, -24.2715)
		require.Greater(t, s.UpperBound, -24.2718)
	}
}

func TestARefusalOfMemoryEndsTheSearch(t *testing.T) {
	full := errors.New("full")
	within := func(limit int) (*belief.Solution, error) {
		ctx := gym.WithReserve(t.Context(), func(bytes int) error {
			if limit -= bytes; limit < 0 {
				return full
			}
			return nil
		})
		return belief.Solve(ctx, build(t, "ChainDrift-v0"), settings(1000))
	}
	_, err := within(1000)
	require.ErrorIs(t, err, full)
	s, err := within(6 << 20)
	require.NoError(t, err)
	require.Equal(t, "memory", s.Stopped)
	require.Less(t, s.StartValue, -24.2715)
	require.Greater(t, s.UpperBound, -24.2718)
}

func TestRefusalsNameTheirCause(t *testing.T) {
	for want, options := range map[string]gym.Options{
		"delay":                      {"sensing": "skip", "delay": 2},
		"a discount below 1":         {"sensing": "noise", "discount": 1},
		"lower max_ticks":            {"sensing": "noise", "max_ticks": 1e7, "discount": 1},
		"the belief solver's limit":  {"sensing": "noise", "length": 100000},
		"a limit on decisions":       {"sensing": "interval", "loss": 0.5, "max_decisions": 5},
		"that a lost look may leave": {"sensing": "full", "loss": 0.5, "length": 3000},
	} {
		_, err := belief.Solve(t.Context(), build(t, "Chain-v0", options), settings(0.01))
		require.ErrorContains(t, err, want)
	}
}

func TestADamagedControllerIsRefusedOrPlays(t *testing.T) {
	task := build(t, "Tabular-v0", randomModel(5, features{sensors: true}), gym.Options{"max_ticks": 4})
	tensors, err := solve(t, task, settings(0.01)).Policy().Pack()
	require.NoError(t, err)
	refused := 0
	for _, tensor := range tensors {
		for i, kept := range tensor.Values {
			for _, wrong := range []float32{-2, 0, 0.5, 1, 1e9} {
				tensor.Values[i] = wrong
				policy, err := belief.Play(task, tensors)
				if err != nil {
					refused++
					continue
				}
				_, err = agents.Evaluate(t.Context(), agents.Local(task), policy, 4, 0)
				require.NoError(t, err)
			}
			tensor.Values[i] = kept
		}
	}
	require.Positive(t, refused)
}
