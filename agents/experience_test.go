package agents_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
)

func TestOnlyATimeLimitWithinADecisionVoidsIt(t *testing.T) {
	type ending struct{ terminated, ended, void bool }
	for name, c := range map[string]struct {
		options gym.Options
		ticks   float32
		want    ending
	}{
		"a look":                       {nil, 1, ending{}},
		"no look, past the budget":     {gym.Options{"max_looks": 0}, 1, ending{}},
		"the limit, with the look":     {gym.Options{"max_ticks": 2}, 2, ending{ended: true}},
		"the limit, before the look":   {gym.Options{"max_ticks": 2}, 3, ending{ended: true, void: true}},
		"the limit, after its payment": {gym.Options{"max_ticks": 2, "fee_timing": "start"}, 3, ending{ended: true, void: true}},
		"the goal, before the look":    {nil, 9, ending{terminated: true, ended: true}},
	} {
		corridor := gym.Options{"desc": "SFFFG", "is_slippery": false, "sensing": "interval", "flat_actions": true}
		task, err := envs.Catalog().Task("FrozenLake-v1", gym.Merge(corridor, c.options))
		require.NoError(t, err)
		x, err := (&agents.Run{Source: agents.Local(task)}).Start(1)
		require.NoError(t, err)
		const right = 2
		require.NoError(t, x.Step([]float32{right, c.ticks - 1}))
		var got agents.Transition
		x.Read(0, &got)
		require.Equal(t, c.want, ending{got.Terminated, got.Ended, got.Void}, name)
		require.Equal(t, got.Terminated, got.Discount == 0, name)
		if got.Ended && got.Looked {
			require.Equal(t, []float32{2}, got.Next, name)
			require.Equal(t, []float32{0}, x.Observation(0), name)
		}
	}
}
