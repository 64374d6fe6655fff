package vec

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMix(t *testing.T) {
	values := normals[float64](8*10, 1)
	rows := make([]Octet, 10)
	for i := range rows {
		rows[i] = Octet(values[8*i:])
	}
	for count := range 12 {
		picks, weights := make([]int32, count), normals[float64](count, 2)
		var want, twin Octet
		for k := range picks {
			picks[k] = int32(7 * k % len(rows))
			for i := range want {
				want[i] += weights[k] * rows[picks[k]][i]
			}
		}
		mixTwin(&twin, rows, picks, weights)
		require.InDeltaSlice(t, want[:], twin[:], 1e-12)
		everyKernel(func() {
			got := rows[0]
			Mix(&got, rows, picks, weights)
			require.Equal(t, twin, got)
		})
	}
}

func TestStencil(t *testing.T) {
	const n = 3 * StencilBlock
	for _, offsets := range [][]int{{0}, {1, 2, 7}} {
		x, weights := normals[float64](n+7, 1), normals[float64](n*len(offsets), 2)
		want := make([]float64, n)
		for i := range want {
			for k, offset := range offsets {
				want[i] += float64(weights[StencilIndex(i, k, len(offsets))] * x[i+offset])
			}
		}
		everyKernel(func() {
			got := normals[float64](n, 3)
			Stencil(got, x, weights, offsets)
			require.Equal(t, want, got)
		})
	}
}
