package solvers_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents/solvers"
	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
)

func solve(t *testing.T, id string, options gym.Options, budget float64) (*gym.Task, *dp.Solution) {
	task, err := envs.Catalog().Task(id, options)
	require.NoError(t, err)
	settings := dp.Defaults()
	settings.Budget, settings.SkipClocks = budget, true
	solution, err := solvers.Solve(t.Context(), task, settings)
	require.NoError(t, err)
	return task, solution.(*dp.Solution)
}

func TestBeliefsCloseWhatStringsLeaveOpen(t *testing.T) {
	task, s := solve(t, "Chain-v0", gym.Options{"sensing": "skip", "cost": 50}, 0.1)
	require.True(t, s.Optimal)
	require.InDelta(t, -5.995, s.StartValue, 0.0005)
	require.InDelta(t, s.StartValue, s.UpperBound, 1e-5)
	exact, err := dp.Value(t.Context(), task, s.First())
	require.NoError(t, err)
	require.InDelta(t, exact.StartValue, s.StartValue, 1e-9)
}

func TestTheLargeLakeCloses(t *testing.T) {
	_, s := solve(t, "FrozenLake-v1", gym.Options{"sensing": "skip", "cost": 0.01, "map_name": "8x8"}, dp.Defaults().Budget)
	require.InDelta(t, s.StartValue, s.UpperBound, 0.001)
}

func TestAdviceKeepsBothBoundsTrue(t *testing.T) {
	for _, options := range []gym.Options{
		{"sensing": "skip", "cost": 0.05},
		{"sensing": "skip", "cost": 0.02, "max_ticks": 25},
		{"sensing": "plan", "cost": 0.05, "max_interval": 9, "fee_timing": "start"},
		{"sensing": "plan", "cost": 0.03, "max_interval": 6, "max_ticks": 18},
	} {
		t.Run(fmt.Sprint(options), func(t *testing.T) {
			_, best := solve(t, "FrozenLake-v1", options, 2)
			require.True(t, best.Optimal)
			for _, budget := range []float64{1e-4, 0.003, 0.02} {
				task, s := solve(t, "FrozenLake-v1", options, budget)
				require.LessOrEqual(t, s.StartValue, best.UpperBound+1e-9)
				require.GreaterOrEqual(t, s.UpperBound, best.StartValue-1e-9)
				alone, err := dp.Solve(t.Context(), task, dp.Settings{Budget: budget, SkipClocks: true})
				require.NoError(t, err)
				require.LessOrEqual(t, s.UpperBound, alone.UpperBound+1e-3)
			}
		})
	}
}
