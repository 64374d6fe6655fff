package cartpole_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
)

// netReturn is that of a linear rule which always asks for one level of error.
func netReturn(t *testing.T, id string, beta float32) float64 {
	task, err := envs.Catalog().Task(id, gym.Options{"sensing": "noise", "cost": 0.2})
	require.NoError(t, err)
	rule := func(streams []gym.Stream) agents.Actor {
		return func(actions, observations []float32) {
			for lane := range streams {
				seen := observations[4*lane:]
				actions[2*lane], actions[2*lane+1] = left, beta
				if 0.1*seen[0]+0.3*seen[1]+6*seen[2]+seen[3] > 0 {
					actions[2*lane] = right
				}
			}
		}
	}
	episodes, err := agents.Evaluate(t.Context(), agents.Local(task), rule, 200, 0)
	require.NoError(t, err)
	return episodes.Scores().Return.Mean
}

func TestAccuracyPaysOnlyInTheNoisyTask(t *testing.T) {
	const exact, nothing = 0, 4
	require.Greater(t, netReturn(t, "CartPole-v1", nothing), netReturn(t, "CartPole-v1", exact))
	require.Less(t, netReturn(t, "CartPoleNoise-v0", nothing), netReturn(t, "CartPoleNoise-v0", exact)/2)
}
