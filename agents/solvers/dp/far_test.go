package dp

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
)

const (
	// Each step costs 1, and half of them get on: the walk takes 4.
	corridor = `{states: [far, near, out], terminal: out, actions: {
		rest: {rewards: -1}, walk: {transitions: {far: {far: 0.5, near: 0.5}, near: {near: 0.5, out: 0.5}}, rewards: -1}}}`
	// A loan pays only on the last tick, when it need not be paid back.
	loan = `{states: [clear, owing, out], terminal: out, actions: {
		wait: {transitions: {owing: out}, rewards: {owing: -5}},
		borrow: {transitions: {clear: owing, owing: out}, rewards: {clear: 1, owing: -5}}}}`
	// It earns 1 a tick, for 100,000 ticks on average.
	lamp = `{states: [lit, out], terminal: out, actions: {burn: {transitions: {lit: {lit: 0.99999, out: 0.00001}}, rewards: 1}}}`
)

func TestALimitThatChangesNothingIsNotRefused(t *testing.T) {
	for _, sensing := range []string{"full", "interval", "plan", "skip"} {
		for _, ticks := range []float64{1e7, 1e15} {
			t.Run(fmt.Sprint(sensing, ticks), func(t *testing.T) {
				how := Settings{Budget: 0.05}
				lake := gym.Options{"sensing": sensing, "cost": 0.01, "discount": 1}
				limited := solve(t, "FrozenLake-v1", gym.Merge(lake, gym.Options{"max_ticks": ticks}), how)
				require.Equal(t, Horizon, limited.Objective)
				require.InEpsilon(t, solve(t, "FrozenLake-v1", lake, how).StartValue, limited.StartValue, 1e-9)

				walk := solve(t, "Tabular-v0", model(corridor, gym.Options{"sensing": sensing, "cost": 0, "max_ticks": ticks}), how)
				require.InEpsilon(t, -4, walk.StartValue, 1e-9)
				require.True(t, walk.Optimal)
			})
		}
	}
	task, err := envs.Catalog().Task("Tabular-v0", model(corridor, gym.Options{"sensing": "interval", "cost": 1, "max_ticks": 1e9}))
	require.NoError(t, err)
	walking, err := Value(t.Context(), task, []Choice{{[]int32{1}, 1}, {[]int32{1}, Never}, {}})
	require.NoError(t, err)
	require.InEpsilon(t, -6, walking.StartValue, 1e-9)
}

func TestAFarLimitThatMattersIsObeyed(t *testing.T) {
	for _, sensing := range []string{"full", "interval", "skip"} {
		options := gym.Options{"sensing": sensing, "cost": 0, "max_ticks": 20000}
		require.InEpsilon(t, 1, solve(t, "Tabular-v0", model(loan, options), Defaults()).StartValue, 1e-9)
		require.InEpsilon(t, 18127.0065, solve(t, "Tabular-v0", model(lamp, options), Defaults()).StartValue, 1e-6)
	}
	how := Settings{Budget: 0.05, SkipClocks: true}
	blind := gym.Options{"sensing": "skip", "cost": 0.1, "max_ticks": 20000}
	require.GreaterOrEqual(t, solve(t, "Tabular-v0", model(loan, blind), how).UpperBound, 1.0)
	require.InEpsilon(t, 18127.0065, solve(t, "Tabular-v0", model(lamp, blind), how).StartValue, 1e-6)

	const stuck = `{states: 1, actions: {wait: {rewards: 0}}}`
	waiting := solve(t, "Tabular-v0", model(stuck, gym.Options{"sensing": "interval", "cost": 1, "max_ticks": 20000}), Defaults())
	require.InEpsilon(t, -20000, waiting.EveryTick.StartValue, 1e-9)

	_, err := try(t, "Tabular-v0", model(loan, gym.Options{"max_ticks": 1e12}), how)
	require.ErrorContains(t, err, "1000000000000 ticks of this model")
}
