package optimal_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/roster"
	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/agents/solvers/optimal"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
)

const states, actions = 4, 2

func pick[T any](random *rand.Rand, among ...T) T { return among[random.IntN(len(among))] }

// randomOptions draws a model whose rewards may mix scales, a price and a discount.
func randomOptions(random *rand.Rand) gym.Options {
	scales := []float64{1e-9, 1, 1e6, 1e20}
	scale, table := pick(random, scales...), make([][][][]any, states)
	for state := range table {
		for range actions {
			p, size := 0.2+0.6*random.Float64(), pick(random, scale, scale, scale, pick(random, scales...))
			table[state] = append(table[state], [][]any{
				{0.9 * p, random.IntN(states), size * random.NormFloat64(), false},
				{0.9 * (1 - p), random.IntN(states), size * random.NormFloat64(), false},
				{0.1, 0, 0, true},
			})
		}
	}
	return gym.Options{
		"model": gym.Options{"P": table}, "discount": pick(random, 0.5, 0.9, 1), "cost": min(scale*pick(random, 0, 0.05, 1, 1e4), 1e12),
		"max_interval": 6, "max_ticks": pick(random, 7, 400),
	}
}

func build(t *testing.T, id string, options ...gym.Options) *gym.Task {
	task, err := envs.Catalog().Task(id, gym.Merge(options...))
	require.NoError(t, err)
	return task
}

func evaluate(t *testing.T, task *gym.Task, policy agents.Policy, count int) *agents.Episodes {
	episodes, err := agents.Evaluate(t.Context(), agents.Local(task), policy, count, 0)
	require.NoError(t, err)
	return episodes
}

func follow(t *testing.T, task *gym.Task, policy dp.Policy) agents.Policy {
	played, err := optimal.Play(task, optimal.Pack(dp.Schedule{policy}))
	require.NoError(t, err)
	return played
}

func trained(t *testing.T, task *gym.Task, name string, changes gym.Options) agents.Policy {
	agent, err := roster.All().Find(name)
	require.NoError(t, err)
	result, err := agent.Train(t.Context(), agents.Run{Source: agents.Local(task)}, changes)
	require.NoError(t, err)
	policy, err := roster.All().Policy(result, task)
	require.NoError(t, err)
	return policy
}

func score(t *testing.T, task *gym.Task, policy agents.Policy, count int) *agents.Report {
	return optimal.Score(t.Context(), task, "test", evaluate(t, task, policy, count), new(agents.Tally))
}

func TestOneBehaviourScoresTheSameUnderEverySensing(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 5))
		options, policy := gym.Merge(randomOptions(random), gym.Options{"pricing": pick(random, "fee", "bonus")}), make(dp.Policy, states)
		for state := range policy {
			policy[state] = dp.Choice{Controls: []int32{random.Int32N(actions)}, Ticks: 1 + dp.Ticks(random.IntN(6))}
		}
		var all []*agents.Episodes
		for _, sensing := range []string{"skip", "interval", "plan"} {
			task := build(t, "Tabular-v0", options, gym.Options{"sensing": sensing})
			all = append(all, evaluate(t, task, follow(t, task, policy), 50))
		}
		for _, other := range all[1:] {
			for i, column := range other.Columns() {
				for episode, want := range *all[0].Columns()[i] {
					size := math.Abs(want) + math.Abs(all[0].TaskReturn[episode]) + options["cost"].(float64)
					require.InDelta(t, want, (*column)[episode], 1e-9*size, "seed %d: %s", seed, gym.Measures[i])
				}
			}
		}
	}
}

func TestTotalsArePlainSums(t *testing.T) {
	for _, sensing := range []string{"skip", "interval"} {
		task := build(t, "Chain-v0", gym.Options{"sensing": sensing, "cost": 1})
		scores := evaluate(t, task, trained(t, task, "optimal", nil), 10000).Scores()
		require.InDelta(t, -55.1, scores.Return.Mean, 0.4)
		require.InDelta(t, 23.4, scores.Cost.Mean, 0.1)
		require.Equal(t, scores.Looks, scores.Cost)
	}
}

func TestNoPlayedPolicyBeatsTheOptimumOfItsEnvironment(t *testing.T) {
	for seed := range uint64(30) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 6))
			sensing := pick(random, "full", "skip", "interval", "plan")
			task := build(t, "Tabular-v0", randomOptions(random), gym.Options{"sensing": sensing, "max_interval": 3})
			lazy := make(dp.Policy, states)
			for state := range lazy {
				lazy[state] = dp.Choice{Controls: []int32{random.Int32N(actions)}, Ticks: dp.Never}
			}
			best := score(t, task, trained(t, task, "optimal", nil), 3000)
			// Three half-widths are six standard errors.
			margin := func(e agents.Estimate) float64 { return 3*(e.High-e.Mean) + 1e-9*math.Abs(e.Mean) }
			require.InDelta(t, best.Optimum.Value, best.DiscountedReturn.Mean, margin(best.DiscountedReturn))
			for name, policy := range map[string]agents.Policy{
				"random": trained(t, task, "random", nil), "lazy": follow(t, task, lazy), "learnt": trained(t, task, "qlearn", gym.Options{"steps": 30000}),
			} {
				got := evaluate(t, task, policy, 3000).Scores().DiscountedReturn
				require.LessOrEqual(t, got.Mean-margin(got), best.Optimum.UpperBound, name)
			}
		})
	}
}

func TestWhereTheTimeLimitMattersTheOptimumHasIt(t *testing.T) {
	const bearing = `{states: [ok, worn, failed], discount: 0.9995, actions: {repair: {transitions: {worn: ok, failed: ok}, rewards: -100},
  run: {transitions: {ok: {ok: 0.999, worn: 0.001}, worn: {worn: 0.998, failed: 0.002}}, rewards: {failed: -20}}}}`
	task := build(t, "Tabular-v0", gym.Options{"model": bearing, "sensing": "skip", "cost": 50})
	never := dp.Choice{Controls: []int32{1}, Ticks: dp.Never}
	report := score(t, task, follow(t, task, dp.Policy{never, never, never}), 20000)
	require.Equal(t, dp.Horizon, report.Optimum.Objective)
	require.Contains(t, report.String(), "the discounted return of 200 ticks")
	require.GreaterOrEqual(t, report.Optimum.Gap.High, 0.0)
	require.LessOrEqual(t, report.DiscountedReturn.Low, report.Optimum.UpperBound)

	endless := build(t, "Chain-v0", gym.Options{"sensing": "interval", "max_decisions": 5})
	report = score(t, endless, trained(t, endless, "random", nil), 10)
	require.Nil(t, report.Optimum)
	require.Contains(t, report.String(), "not known: no solver is known for a limit on decisions")
}
