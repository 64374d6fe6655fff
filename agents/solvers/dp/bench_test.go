package dp

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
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
					benchmarkSolve(b, task)
				})
			}
		}
	}
}

// BenchmarkShapes solves models of 10,000 states that mix slowly, with their states in order and shuffled, beside one that mixes at once.
func BenchmarkShapes(b *testing.B) {
	shapes := maps.Clone(slowShapes)
	shapes["scattered"] = scattered
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		for _, shuffled := range []bool{false, true} {
			for _, options := range []gym.Options{{"sensing": "full"}, {"sensing": "interval", "cost": 1, "max_interval": 32}} {
				b.Run(fmt.Sprintf("%s/shuffled=%t/%s", name, shuffled, options["sensing"]), func(b *testing.B) {
					model := shapes[name].model(10_000, 0, 0.999)
					if shuffled {
						model = renumbered(model)
					}
					benchmarkSolve(b, taskOf(b, model, options))
				})
			}
		}
	}
}

func benchmarkSolve(b *testing.B, task *gym.Task) {
	for b.Loop() {
		_, err := Solve(b.Context(), task, Defaults())
		require.NoError(b, err)
	}
}
