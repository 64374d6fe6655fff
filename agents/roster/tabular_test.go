package roster_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/envs/modelfile"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/interrupt/interrupttest"
)

// nearly requires a learner's objective to be within a share of another agent's, on the same episodes.
func nearly(t *testing.T, task *gym.Task, trained, rival *agents.Trained, share float64) {
	got, want := play(t, reopened(t, trained), task, 4000), play(t, rival, task, 4000)
	gap := agents.EstimateOf(agents.Subtract(want.DiscountedReturn, got.DiscountedReturn))
	value := want.Scores().DiscountedReturn.Mean
	require.LessOrEqual(t, gap.Low, share*max(value, -value), "%s on %s with %v", trained.Agent, task.ID, task.Options())
}

func TestModelNearsTheOptimumWithoutTheTables(t *testing.T) {
	quick := gym.Options{"budget": 0.05}
	for id, variants := range map[string][]gym.Options{
		"FrozenLake-v1": {
			{"sensing": "skip", "cost": 0.01}, {"desc": "SFFFFF/FFHFFF/FFFFHF/HFFFFG", "cost": 0.001},
			{"sensing": "skip", "max_looks": 3, "semi_slippery": true, "discount": 0.8},
		},
		"Chain-v0":   {{"sensing": "noise", "cost": 0.5, "discount": 0.9}, {"sensing": "skip", "cost": 0.5, "loss": 0.3, "discount": 0.9}},
		"Tabular-v0": {{"sensing": "interval", "cost": 1, "model": modelfile.Example}, {"sensing": "plan", "cost": 1, "model": modelfile.Example}},
	} {
		for _, options := range variants {
			task := build(t, id, gym.Merge(options, gym.Options{"max_ticks": 100}))
			source, blindfolded := agents.Local(task), *task
			blindfolded.Dynamics = struct{ gym.Dynamics }{task.Dynamics}
			source.Task = &blindfolded
			trained, err := find(t, "model").Train(t.Context(), agents.Run{Source: source}, gym.Merge(quick, gym.Options{"steps": 600_000}))
			require.NoError(t, err)
			trained.Fit = agents.FitOf(task)
			nearly(t, task, trained, train(t, "optimal", task, 0, quick), 0.03)
		}
	}
}

func TestModelOnTheBestPeriodIsTheClock(t *testing.T) {
	for _, sensing := range []string{"skip", "interval", "plan"} {
		task := build(t, "Chain-v0", gym.Options{"sensing": sensing, "cost": 1, "discount": 0.9, "max_ticks": 200})
		clock := train(t, "clock", task, 0, nil)
		period := int(clock.Tensors["intervals"].Values[0])
		require.Greater(t, period, 1)
		trained := train(t, "model", task, 0, gym.Options{"steps": 100_000, "period": period, "budget": 0.05})
		nearly(t, task, trained, clock, 0.005)
		require.Equal(t, play(t, clock, task, 2).Looks, play(t, trained, task, 2).Looks)
	}
}

func TestModelRefusesWhatItCannotCount(t *testing.T) {
	for id, cause := range map[string]string{"ChainDrift-v0": "whole state", "CartPole-v1": "finitely many states"} {
		_, err := find(t, "model").Trainer(build(t, id, nil), nil)
		require.ErrorContains(t, err, cause)
	}
}

func TestQLearningCrossesASlipperyLake(t *testing.T) {
	for sensing, steps := range map[string]int{"skip": 5_000_000, "interval": 2_000_000} {
		task := build(t, "FrozenLake-v1", gym.Options{"sensing": sensing, "cost": 0.01, "max_ticks": 400, "max_interval": 6})
		nearly(t, task, train(t, "qlearn", task, 0, gym.Options{"steps": steps}), train(t, "optimal", task, 0, gym.Options{"budget": 0.05}), 0.1)
	}
}

func TestQLearningResumesAmidItsStrings(t *testing.T) {
	task, changes := build(t, "FrozenLake-v1", lake), gym.Options{"steps": 8000, "lanes": 8, "trust": 10}
	run := agents.Run{Source: agents.Local(task), Checkpoint: newCheckpoint(t)}
	cut, err := find(t, "qlearn").Train(interrupttest.Fuse(t, 300), run, changes)
	require.NoError(t, err)
	require.True(t, cut.Unfinished)
	resumed, err := find(t, "qlearn").Train(t.Context(), run, changes)
	require.NoError(t, err)
	require.Equal(t, encode(t, train(t, "qlearn", task, 0, changes)), encode(t, resumed))
}
