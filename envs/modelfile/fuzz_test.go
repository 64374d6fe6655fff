package modelfile

import (
	"errors"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzModels(f *testing.F) {
	for _, seed := range []string{
		awkward, escaped, Example, string(soundArrays()), `{"P": [[[[0.5, 0, 1, false], [0.5, 0, 0, true]]]], "start": [1], "discount": 0.5}`,
		filter, belt, belt + "sensors: {eye: 1, ear: {cost: 1/2, readings: [[1, 0], [50%, 0.5], 1]}}",
		"{states: 3, terminal: 2, actions: {a: {only: 0, transitions: {0: [90%, 10%, 0]}, costs: {0: {1: 2}}}, b: {rewards: [[-inf, 0, 1], 1, 0]}}}",
	} {
		// A seed that did not parse would test nothing.
		_, err := Parse([]byte(seed), func(int) error { return nil })
		require.NoError(f, err, seed)
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		model, err := Parse(content, func(size int) error {
			if size > 20<<20 {
				return errors.New("too large to fuzz")
			}
			return nil
		})
		if err != nil {
			return
		}
		for row := range len(model.States) * len(model.Actions) {
			sum := 0.0
			for _, o := range model.Outcomes(row/len(model.Actions), row%len(model.Actions)) {
				sum += o.Probability
				require.Less(t, int(o.Next), len(model.States))
				require.False(t, math.IsInf(o.Reward, 0))
			}
			require.InDelta(t, 1, sum, 1e-9)
		}
	})
}
