package dp

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/gym"
)

func TestTheQuickMethodAgreesWithPolicyIteration(t *testing.T) {
	for _, states := range []int{601, 20002} {
		for _, discount := range []float64{0.3, 0.9, 0.999} {
			t.Run(fmt.Sprint(states, discount), func(t *testing.T) {
				ctx, p := meteredProblem(t, taskOf(t, shape(scattered).model(states, 0, discount), gym.Options{"sensing": "full", "cost": 2}))
				slow, err := p.optimum(ctx, false)
				require.NoError(t, err)
				quick := p.answerQuickly(ctx)
				require.NotNil(t, quick)
				require.InEpsilonSlice(t, slow.values, quick.values, 1e-8)
				require.Equal(t, slow.policy(), quick.schedule.first())
			})
		}
	}
}

// Sweeping in place guesses the limit from the mean over all states. Here a few of them are visited far more than the rest.
func TestTheQuickMethodSolvesAModelWithHubs(t *testing.T) {
	for _, hubs := range []int{1, 3, 40} {
		homing := shape(func(random *rand.Rand, states, _, _ int) int { return random.IntN(pick(random, hubs, states)) })
		ctx, p := meteredProblem(t, taskOf(t, homing.model(3003, 0, 0.999), gym.Options{"sensing": "full"}))
		slow, err := p.optimum(ctx, false)
		require.NoError(t, err)
		quick := p.answerQuickly(ctx)
		require.NotNil(t, quick)
		require.InEpsilonSlice(t, slow.values, quick.values, 1e-8)
	}
}

func TestTheQuickMethodSolvesABand(t *testing.T) {
	for name, shape := range map[string]shape{"ring": ring, "band": band, "wearing": wearing} {
		for _, discount := range []float64{0.5, 0.999} {
			ctx, p := meteredProblem(t, taskOf(t, shape.model(2001, 0, discount), gym.Options{"sensing": "full", "cost": 3}))
			slow, err := p.optimum(ctx, false)
			require.NoError(t, err)
			require.NotNil(t, p.banded(), name)
			quick := p.answerQuickly(ctx)
			require.NotNil(t, quick, name)
			require.InEpsilonSlice(t, slow.values, quick.values, 1e-8, name)
		}
	}
}

func TestTheQuickMethodLeavesSlowModelsToOthers(t *testing.T) {
	ctx, p := meteredProblem(t, taskOf(t, renumbered(shape(ring).model(2000, 0, 0.999)), gym.Options{"sensing": "full"}))
	require.Nil(t, p.answerQuickly(ctx))
}
