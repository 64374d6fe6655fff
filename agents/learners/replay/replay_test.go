package replay

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/solvers/optimal"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/gymtest"
)

// scores trains an agent, and plays it from its file.
func scores(t *testing.T, agent agents.Agent, task *gym.Task, changes gym.Options, episodes int) agents.Scores {
	trained, err := agent.Train(t.Context(), agents.Run{Source: agents.Local(task)}, changes)
	require.NoError(t, err)
	content, err := trained.Encode()
	require.NoError(t, err)
	trained, err = agents.Decode(content)
	require.NoError(t, err)
	policy, err := agents.Roster{agent}.Policy(trained, task)
	require.NoError(t, err)
	played, err := agents.Evaluate(t.Context(), agents.Local(task), policy, episodes, 0)
	require.NoError(t, err)
	return played.Scores()
}

func TestBothLookWhereThatPays(t *testing.T) {
	for _, cost := range []float64{0.05, 0.4} {
		task := build(t, "MeasuringValue-v0", gym.Options{"sensing": "skip", "cost": cost})
		best := scores(t, optimal.Agent, task, nil, 2000).DiscountedReturn.Mean
		for _, agent := range []agents.Agent{DQN, SAC} {
			got := scores(t, agent, task, gym.Options{"steps": 30_000, "hidden": []int{32}, "rate": 0.01}, 2000)
			require.InDelta(t, best, got.DiscountedReturn.Mean, 0.03, "%s at %v", agent.Name, cost)
		}
	}
}

func TestThePresetsReachThePublishedReturns(t *testing.T) {
	task := build(t, "CartPole-v1", gym.Options{"sensing": "skip", "cost": 0.1, "pricing": "bonus", "max_ticks": 200})
	for preset, published := range map[string]float64{"osmboa": 197, "dmsoa": 210} {
		t.Run(preset, func(t *testing.T) {
			t.Parallel()
			require.Greater(t, scores(t, DQN, task, gym.Options{"preset": preset}, 100).Return.Mean, published)
		})
	}
}

func TestEveryTaskIsPlayedOrRefusedWithItsReason(t *testing.T) {
	for _, entry := range envs.Catalog().Entries {
		for _, variant := range gymtest.Variants(t, envs.Catalog(), entry.ID) {
			action := variant.Task.Sight.Action
			for _, agent := range []agents.Agent{DQN, SAC} {
				_, err := agent.Trainer(variant.Task, nil)
				switch {
				case agent.Name == "dqn" && action.Continuous():
					require.ErrorContains(t, err, "needs discrete controls")
				case !action.Continuous() && action.Size() > mostChoices:
					require.ErrorContains(t, err, "over 4096")
				default:
					scores(t, agent, variant.Task, gym.Options{"steps": 20, "lanes": 3, "batch": 20, "hidden": []int{4}}, 2)
				}
			}
		}
	}
}

func TestWhatCannotBeLearntIsRefused(t *testing.T) {
	run := agents.Run{Source: agents.Local(build(t, "CartPole-v1", nil))}
	for cause, changes := range map[string]gym.Options{
		"needs a look on each tick": {"preset": "dmsoa"},
		"is too large":              {"hidden": []int{2048, 2048}, "batch": 4096},
		"may have 8":                {"hidden": []int{1, 1, 1, 1, 1, 1, 1, 1, 1}},
	} {
		_, err := DQN.Train(t.Context(), run, changes)
		require.ErrorContains(t, err, cause)
	}
}

func TestDivergenceLeavesTheLastFinitePolicy(t *testing.T) {
	task := build(t, "CartPole-v1", nil)
	for _, agent := range []agents.Agent{DQN, SAC} {
		trained, err := agent.Train(t.Context(), agents.Run{Source: agents.Local(task)}, gym.Options{"rate": 1e38, "steps": 5000})
		require.ErrorIs(t, err, agents.ErrDiverged)
		_, err = agents.Roster{agent}.Playable(trained, task)
		require.NoError(t, err)
	}
}
