package optimal_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/agents/solvers/optimal"
	"github.com/peekgym/peekgym/gym"
)

// requireCovers allows six standard errors, and some slack.
func requireCovers(t *testing.T, e agents.Estimate, want, slack float64, seed uint64) {
	require.InDelta(t, want, e.Mean, 3*(e.High-e.Mean)+1e-6*math.Abs(want)+slack, "seed %d", seed)
}

func TestExpectedUsesAgreeWithSimulation(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 7))
		options := gym.Merge(randomOptions(random), gym.Options{"sensing": pick(random, "full", "skip", "interval", "plan")})
		if options["sensing"] != "skip" {
			options["fee_timing"] = pick(random, "look", "start")
		}
		task := build(t, "Tabular-v0", options)
		solution, err := dp.Solve(t.Context(), task, dp.Settings{Budget: 0.01})
		require.NoError(t, err)
		policy, err := optimal.Play(task, optimal.Pack(solution.Schedule))
		require.NoError(t, err)
		scores := evaluate(t, task, policy, 3000).Scores()
		requireCovers(t, scores.Looks, float64(solution.Expected.Looks), 0.003, seed)
		requireCovers(t, scores.Cost, float64(solution.Expected.Fees), 0.003*task.Fees.Look, seed)
	}
}

func TestTheAverageAgreesWithSimulation(t *testing.T) {
	const ticks = 4000
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 8))
		table := make([][][][]any, states)
		for state := range table {
			for range actions {
				p := pick(random, 0.3, 1)
				table[state] = append(table[state], [][]any{
					{p, random.IntN(states), random.NormFloat64(), false},
					{1 - p, state + random.IntN(states-state), random.NormFloat64(), false},
				})
			}
		}
		task := build(t, "Tabular-v0", gym.Options{
			"model": gym.Options{"P": table}, "sensing": pick(random, "full", "interval"), "cost": 0.2, "max_interval": 6, "max_ticks": ticks,
		})
		solution, err := dp.Solve(t.Context(), task, dp.Settings{Objective: dp.Average})
		require.NoError(t, err)
		average := gym.Options{"objective": dp.Average}
		scores := evaluate(t, task, trained(t, task, "optimal", average), 100).Scores()
		requireCovers(t, scores.Return, ticks*solution.StartValue, 20, seed)
		requireCovers(t, scores.Looks, ticks*float64(solution.Expected.Looks), 20, seed)
		clock := evaluate(t, task, trained(t, task, "clock", average), 100).Scores()
		requireCovers(t, clock.Return, ticks*solution.BestClock.StartValue, 20, seed)
	}
}
