//go:build !race

// These solve large grids, which takes minutes under the race detector.
package planner

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
)

func play(t *testing.T, trainer agents.Trainer, id string, options gym.Options) *agents.Episodes {
	task, err := envs.Catalog().Task(id, options)
	require.NoError(t, err)
	tensors, err := trainer.Train(t.Context(), &agents.Run{Source: agents.Local(task)})
	require.NoError(t, err)
	policy, err := trainer.Policy(task, tensors)
	require.NoError(t, err)
	episodes, err := agents.Evaluate(t.Context(), agents.Local(task), policy, 1000, 0)
	require.NoError(t, err)
	return episodes
}

var usual = Settings{Caution: usualCaution}

func TestAModelReplacesLooking(t *testing.T) {
	skip := play(t, &usual, "PendulumSkip-v0", nil).Scores()
	require.Greater(t, skip.TaskReturn.Mean, -140.0)
	require.LessOrEqual(t, skip.Looks.Mean, 5.0)
	require.Greater(t, play(t, &usual, "PendulumNoise-v0", nil).Scores().Return.Mean, 40.0)
	for _, sensing := range []string{"interval", "plan"} {
		held := play(t, &usual, "PendulumSkip-v0", gym.Options{"sensing": sensing, "max_interval": 6}).Scores()
		require.Greater(t, held.TaskReturn.Mean, -140.0, sensing)
		require.Less(t, held.Looks.Mean, 45.0, sensing)
	}
}

func TestInGustsItBeatsTheBestClock(t *testing.T) {
	planned, clocked := play(t, &usual, "PendulumGust-v0", nil), play(t, &ClockSettings{Settings: usual}, "PendulumGust-v0", nil)
	require.InDelta(t, 39, clocked.Scores().Looks.Mean, 1e-9, "the best period is 5")
	require.Positive(t, agents.Difference(planned.Return, clocked.Return).Low)
}
