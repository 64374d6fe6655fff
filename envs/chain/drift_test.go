package chain

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/gym/tabular"
)

func TestEachRegimeIsAChainAndSwapsAfterItsTick(t *testing.T) {
	drift := &Drift{Length: 4, CalmUp: 0.125, RoughUp: 0.5, Down: 0.25, Swap: 0.25, AbsorbedReward: -5, RestartReward: -7}
	dynamics, err := drift.Build()
	require.NoError(t, err)
	whole := tabular.Whole(dynamics)
	require.Equal(t, tabular.StartIn(0, 8), whole.Starts)
	for regime, up := range []float64{0.125, 0.5} {
		plain, err := (&Config{Length: 4, Up: up, Down: 0.25, AbsorbedReward: -5, RestartReward: -7}).Build()
		require.NoError(t, err)
		for row := range 4 * 2 {
			state, action := row/2, row%2
			var want []tabular.Outcome
			for _, o := range tabular.Of(plain).Outcomes(state, action) {
				want = append(want,
					tabular.Outcome{Probability: 0.75 * o.Probability, Reward: o.Reward, Next: o.Next + int32(4*regime)},
					tabular.Outcome{Probability: 0.25 * o.Probability, Reward: o.Reward, Next: o.Next + int32(4*(1-regime))})
			}
			require.ElementsMatch(t, want, whole.Outcomes(4*regime+state, action))
		}
	}
	drift.RoughUp = 0.8
	_, err = drift.Build()
	require.ErrorContains(t, err, "p_up_rough and p_down sum to 1.05")
}
