package tabular_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

func TestSamplesFollowTheTables(t *testing.T) {
	const draws = 200_000
	chances := []float64{0.02, 0, 0.5, 0.13, 0.3, 0.05}
	header := tabular.Header{States: tabular.Numbered(len(chances)), Actions: []string{"go"}, Starts: chances}
	model := tabular.New(header, func(int, int) (row []tabular.Outcome) {
		for next, p := range chances {
			row = append(row, tabular.Outcome{Probability: p, Next: int32(next), Reward: float64(next), Ends: next == 3})
		}
		return row
	})
	b, seeds := gym.NewBlock(model.Describe(), draws), gym.Stream(1)
	generator := gym.Generator{IncrementLow: 1}
	starts, nexts := make([]float64, len(chances)), make([]float64, len(chances))
	for i := range draws {
		b.Noise[i] = seeds.Split()
		model.Start(b.State[0][i:], &generator)
		starts[int(b.State[0][i])]++
	}
	model.Tick(b)
	for i, next := range b.State[0] {
		nexts[int(next)]++
		if b.Reward[i] != next || b.Terminated[i] != (next == 3) {
			t.Fatalf("lane %d mixes two outcomes", i)
		}
	}
	for state, p := range chances {
		fourSigma := 4 * math.Sqrt(p*(1-p)/draws)
		require.InDelta(t, p, starts[state]/draws, fourSigma)
		require.InDelta(t, p, nexts[state]/draws, fourSigma)
	}
}
