package roster_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/roster"
	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/envs/modelfile"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/gymtest"
)

func build(t *testing.T, id string, options gym.Options) *gym.Task {
	task, err := envs.Catalog().Task(id, options)
	require.NoError(t, err)
	return task
}

func train(t *testing.T, name string, task *gym.Task, seed uint64, changes gym.Options) *agents.Trained {
	agent, err := roster.All().Find(name)
	require.NoError(t, err)
	trained, err := agent.Train(t.Context(), agents.Run{Source: agents.Local(task), Seed: seed}, changes)
	require.NoError(t, err)
	return trained
}

func play(t *testing.T, trained *agents.Trained, task *gym.Task, count int) *agents.Episodes {
	policy, err := roster.All().Policy(trained, task)
	require.NoError(t, err)
	episodes, err := agents.Evaluate(t.Context(), agents.Local(task), policy, count, 0)
	require.NoError(t, err)
	return episodes
}

func TestSimulatedReturnsMatchSolvedValues(t *testing.T) {
	for _, sensing := range []string{"full", "skip", "interval", "plan"} {
		for id, options := range map[string]gym.Options{
			"Chain-v0":          {"cost": 0.5, "pricing": "bonus", "flat_actions": true, "max_interval": 10},
			"FrozenLake-v1":     {"cost": 0.01, "discount": 0.9, "max_interval": 6},
			"MeasuringValue-v0": {"cost": 0.05, "show_age": false},
			"Tabular-v0":        {"cost": 0.2, "model": modelfile.Example},
		} {
			task := build(t, id, gym.Merge(options, gym.Options{"sensing": sensing}))
			asPlayed := dp.Defaults()
			asPlayed.AsPlayed = true
			solution, err := dp.Solve(t.Context(), task, asPlayed)
			require.NoError(t, err)
			for agent, want := range map[string]float64{"optimal": solution.StartValue, "clock": solution.BestClock.StartValue} {
				got := play(t, train(t, agent, task, 0, nil), task, 4000).Scores().DiscountedReturn
				require.InDelta(t, want, got.Mean, got.High-got.Low+1e-9, "%s on %s under %s", agent, id, sensing)
			}
		}
	}
}

func TestLearnersFindTheMonitoringIntervals(t *testing.T) {
	task := build(t, "ChainInterval-v0", nil)
	for _, agent := range []string{"qlearn", "gaussian-q"} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			policy, err := roster.All().Policy(train(t, agent, task, 3, gym.Options{"steps": 1e6}), task)
			require.NoError(t, err)
			actions, choices := make([]float32, 10), []dp.Choice{}
			policy(make([]gym.Stream, 5))(actions, []float32{0, 1, 2, 3, 4})
			for state := range 5 {
				choices = append(choices, dp.Choice{Controls: []int32{int32(actions[2*state])}, Ticks: dp.Ticks(actions[2*state+1]) + 1})
			}
			value, err := dp.Value(t.Context(), task, choices)
			require.NoError(t, err)
			require.InEpsilon(t, -4.9845, value.StartValue, 0.01)
		})
	}
}

func TestMeasuringAgents(t *testing.T) {
	priced := gym.Options{"sensing": "skip", "cost": 0.05}
	measuring, lake := build(t, "MeasuringValue-v0", priced), build(t, "FrozenLake-v1", gym.Merge(priced, gym.Options{"semi_slippery": true}))
	// The published returns; AMRL-Q's 0.816 is within its own error of 0.8, which is the most that it can settle on.
	for agent, floors := range map[string]map[*gym.Task]float64{
		"atm": {measuring: 0.935, lake: 0.748}, "dyna-atmq": {measuring: 0.933, lake: 0.656}, "amrl-q": {measuring: 0.78, lake: 0.412},
	} {
		for task, floor := range floors {
			var returns []float64
			for seed := range uint64(20) {
				returns = append(returns, play(t, train(t, agent, task, seed, nil), task, 2000).Scores().Return.Mean)
			}
			require.GreaterOrEqual(t, agents.EstimateOf(returns).Mean, floor, "%s on %s", agent, task.ID)
		}
	}
}

func TestAnInterruptKeepsWhatWasLearnt(t *testing.T) {
	task := build(t, "ChainInterval-v0", nil)
	agent, _ := roster.All().Find("qlearn")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	cut, err := agent.Train(ctx, agents.Run{Source: agents.Local(task), Observer: func(p agents.Progress, _ func() agents.Tensors) {
		if p.Steps >= 6400 {
			interrupt()
		}
	}}, nil)
	require.NoError(t, err)
	require.Equal(t, 6400, cut.Steps)
	require.Equal(t, train(t, "qlearn", task, 0, gym.Options{"steps": 6400}).Tensors, cut.Tensors)
}

func TestPolicyGradientsSwingUp(t *testing.T) {
	task := build(t, "Pendulum-v1", nil)
	for _, agent := range []string{"ppo", "trpo"} {
		require.Greater(t, play(t, train(t, agent, task, 1, gym.Options{"steps": 200_000}), task, 200).Scores().Return.Mean, -175.0, agent)
	}
}

func TestPolicyGradientsPlayEveryTask(t *testing.T) {
	for _, entry := range envs.Catalog().Entries {
		variants := gymtest.Variants(t, envs.Catalog(), entry.ID)
		require.NotEmpty(t, variants, entry.ID)
		for _, variant := range variants {
			for _, agent := range []string{"ppo", "trpo"} {
				trained := train(t, agent, variant.Task, 0, gym.Options{"steps": 1, "batch": 50, "lanes": 5, "hidden": []int{8}})
				require.Equal(t, 50, trained.Steps)
				require.Len(t, play(t, trained, variant.Task, 3).Return, 3)
			}
		}
	}
}

// Every later release must open these files, and play them as well.
func TestVersion1PolicyFilesStillPlay(t *testing.T) {
	for name, floor := range map[string]float64{"ppo": -200, "gaussian-q": -5.3, "dyna-atmq": 0.9} {
		trained, err := agents.Load("testdata/version1-" + name + ".safetensors")
		require.NoError(t, err)
		require.Greater(t, play(t, trained, build(t, trained.Task, trained.Options), 2000).Scores().DiscountedReturn.Mean, floor, name)
	}
}
