package dp

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/gym"
)

func TestAClockSaysWhetherItWasSampled(t *testing.T) {
	t.Parallel()
	const slow = `{states: [sound, broken], idle: run, actions: {
		run: {transitions: {sound: {sound: 0.99999, broken: 0.00001}}, rewards: {broken: -1}}, mend: {transitions: {broken: sound}, rewards: -1}}}`
	for name, c := range map[string]struct {
		options gym.Options
		sampled bool
	}{
		"short periods":     {gym.Options{"cost": 1e-3, "discount": 0.999}, false},
		"a short horizon":   {gym.Options{"cost": 1e-3, "max_ticks": 100}, false},
		"a plain average":   {gym.Options{"cost": 1e-3}, false},
		"a slowish average": {gym.Options{"cost": 1000}, true},
	} {
		t.Run(name, func(t *testing.T) {
			s := solve(t, "Tabular-v0", model(slow, gym.Merge(c.options, gym.Options{"sensing": "interval"})), Settings{SkipUsage: true})
			require.Equal(t, c.sampled, s.BestClock.Sampled)
			require.False(t, s.EveryTick.Sampled)
			text, err := json.Marshal(s.BestClock)
			require.NoError(t, err)
			if c.sampled {
				require.Contains(t, s.String(), "the best of a sample of fixed periods")
				require.Contains(t, string(text), `"sampled":true`)
			} else {
				require.Contains(t, s.String(), "the best fixed period")
			}
		})
	}
}
