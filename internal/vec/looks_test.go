package vec

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/internal/rng"
)

func TestTheKernelsOfLooking(t *testing.T) {
	// Eleven values leave some for the twin, and each pattern repeats out of step with the vectors.
	repeated := func(x ...float64) []float64 { return slices.Repeat(x, 4)[:11] }
	flags := slices.Repeat([]bool{false, true, true}, 4)[:11]

	require.Equal(t, repeated(0, 1, 1), twins(t, func() []float64 {
		dst := make([]float64, 11)
		Reaches(dst, slices.Repeat([]float32{0.49, 0.5, 7}, 4), 0.5)
		return dst
	}))
	require.Equal(t, flags, twins(t, func() []bool {
		dst := slices.Repeat([]bool{true}, 11)
		fees := make([]float64, 11)
		Charge(fees, dst, repeated(0, 1e-300, 1), 2)
		require.Equal(t, repeated(0, 2e-300, 2), fees)
		return dst
	}))
	require.Equal(t, repeated(3, 3.5, -3), twins(t, func() []float64 {
		dst := make([]float64, 11)
		Net(dst, repeated(1, 2, -3), repeated(0, 0.5, 2), 2)
		return dst
	}))
	for before, after := range map[float64]float64{3: 4, 9: 9} {
		require.Equal(t, repeated(after, 2, 2), twins(t, func() []float64 {
			age := repeated(before, 0, 9)
			Age(age, flags, 2, 9)
			return age
		}))
	}
	either := []bool{false, false, true, true}
	Or(either, []bool{false, true, false, true})
	require.Equal(t, []bool{false, true, true, true}, either)
}

func TestJitterDrawsAsAStreamDoes(t *testing.T) {
	widths := normals[float64](21, 1)
	got := twins(t, func() []float64 {
		x, streams := make([]float64, 21), make([]rng.Stream, 21)
		for i := range streams {
			streams[i] = rng.Stream(i)
		}
		Jitter(x, widths, streams, 3)
		Jitter(x, widths, streams, 0.1)
		return x
	})
	for i, width := range widths {
		stream := rng.Stream(i)
		require.InDelta(t, 3*width*stream.Signed()+0.1*width*stream.Signed(), got[i], 1e-14)
	}
}
