package dp

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/gym"
)

func TestTheQuickMethodAgreesWithPolicyIteration(t *testing.T) {
	for _, states := range []int{600, 20000} {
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

func TestTheQuickMethodLeavesSlowModelsToOthers(t *testing.T) {
	ctx, p := meteredProblem(t, taskOf(t, shape(ring).model(2000, 0, 0.999), gym.Options{"sensing": "full"}))
	require.Nil(t, p.answerQuickly(ctx))
}
