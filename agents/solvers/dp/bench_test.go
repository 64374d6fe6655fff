package dp

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

// BenchmarkSparse solves models of 10,000 states and 4 actions under interval:
// one whose states mix at once, and a ring, along which value spreads slowly.
func BenchmarkSparse(b *testing.B) {
	const states = 10_000
	for _, reach := range []int{states, 5} {
		for _, discount := range []float64{0.95, 0.99, 0.999} {
			for _, longest := range []any{32, nil} {
				b.Run(fmt.Sprintf("reach=%d/discount=%g/max_interval=%v", reach, discount, longest), func(b *testing.B) {
					random := rand.New(rand.NewPCG(1, 1))
					header := tabular.Header{States: tabular.Numbered(states), Actions: tabular.Numbered(4), Starts: tabular.StartIn(0, states), Discount: discount}
					task := taskOf(b, tabular.New(header, func(state, _ int) []tabular.Outcome {
						return randomRow(random, 4, 0, func() int { return (state + states - 1 + random.IntN(reach)) % states })
					}), gym.Options{"sensing": "interval", "cost": 1, "max_interval": longest})
					for b.Loop() {
						_, err := Solve(b.Context(), task, Defaults())
						require.NoError(b, err)
					}
				})
			}
		}
	}
}
