package measure_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/learners/measure"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
)

var both = agents.Roster{measure.ATM, measure.Dyna}

func priced(t *testing.T, id string, cost float64, options gym.Options) *gym.Task {
	task, err := envs.Catalog().Task(id, gym.Merge(options, gym.Options{"sensing": "skip", "cost": cost}))
	require.NoError(t, err)
	return task
}

func train(t *testing.T, agent agents.Agent, task *gym.Task, seed int, changes gym.Options) *agents.Trained {
	trained, err := agent.Train(t.Context(), agents.Run{Source: agents.Local(task), Seed: uint64(seed)}, changes)
	require.NoError(t, err)
	return trained
}

func play(t *testing.T, trained *agents.Trained, task *gym.Task, count int) *agents.Episodes {
	policy, err := both.Policy(trained, task)
	require.NoError(t, err)
	episodes, err := agents.Evaluate(t.Context(), agents.Local(task), policy, count, 0)
	require.NoError(t, err)
	return episodes
}

func mean(samples []float64) float64 { return agents.EstimateOf(samples).Mean }

func pump(t *testing.T) gym.Options {
	model, err := os.ReadFile("../../../docs/models/pump.yaml")
	require.NoError(t, err)
	return gym.Options{"model": string(model)}
}

func TestTheMeasuringValueIsFoundAtEveryPrice(t *testing.T) {
	// The steps of price are in thousandths.
	for good, step := range map[float64]int{0.8: 5, 0.5: 25, 0.95: 15} {
		for price := 0; price <= 300; price += step {
			cost := float64(price) / 1000
			task := priced(t, "MeasuringValue-v0", cost, gym.Options{"p_good": good})
			optimum := max(good, 1-cost/good)
			for _, agent := range both {
				earned := mean(play(t, train(t, agent, task, price, nil), task, 8000).DiscountedReturn)
				require.InDelta(t, optimum, earned, 0.02, "%s at cost %g and p_good %g", agent.Name, cost, good)
			}
		}
	}
}

func TestAProhibitivePriceStopsTheLooksButNotTheWork(t *testing.T) {
	// Each floor is above what one control, held for ever, earns.
	for _, c := range []struct {
		id      string
		options gym.Options
		floor   float64
	}{
		{"Chain-v0", nil, -9},
		{"FrozenLake-v1", gym.Options{"semi_slippery": true}, 0.4},
		{"FrozenLake-v1", gym.Options{"map_name": "8x8"}, 0.1},
	} {
		task := priced(t, c.id, 1e6, c.options)
		for _, agent := range both {
			episodes := play(t, train(t, agent, task, 0, nil), task, 1000)
			require.Zero(t, mean(episodes.Looks), "%s on %s", agent.Name, c.id)
			require.Greater(t, mean(episodes.DiscountedReturn), c.floor, "%s on %s", agent.Name, c.id)
		}
	}
}

// A file without planned looks is played by the published rule.
func TestPlannedLooksBeatThoseOfOneTicksRegret(t *testing.T) {
	for _, task := range []*gym.Task{priced(t, "Chain-v0", 1, nil), priced(t, "Tabular-v0", 2, pump(t))} {
		trained := train(t, measure.ATM, task, 0, nil)
		planned := play(t, trained, task, 1000)
		delete(trained.Tensors, "intervals")
		published := play(t, trained, task, 1000)
		require.Positive(t, agents.Difference(planned.DiscountedReturn, published.DiscountedReturn).Low, task.ID)
	}
}

func TestDynaExploresWhereValuesAreLarge(t *testing.T) {
	task := priced(t, "Tabular-v0", 2, pump(t))
	known := mean(play(t, train(t, measure.ATM, task, 0, nil), task, 1000).DiscountedReturn)
	learnt := mean(play(t, train(t, measure.Dyna, task, 0, nil), task, 1000).DiscountedReturn)
	require.InEpsilon(t, known, learnt, 0.1)
}

func TestDynaReachesThePublishedReturnsInAsFewEpisodes(t *testing.T) {
	measuring := priced(t, "MeasuringValue-v0", 0.05, nil)
	lake := priced(t, "FrozenLake-v1", 0.05, gym.Options{"semi_slippery": true})
	for task, floor := range map[*gym.Task]float64{measuring: 0.933, lake: 0.656} {
		var returns []float64
		for seed := range 10 {
			trained := train(t, measure.Dyna, task, seed, gym.Options{"episodes": 1000})
			returns = append(returns, mean(play(t, trained, task, 2000).Return))
		}
		require.GreaterOrEqual(t, mean(returns), floor, task.ID)
	}
}
