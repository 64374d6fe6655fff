package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// everyKernel runs f with each set of kernels that the machine has, and with the twins.
func everyKernel(f func()) {
	defer func(a, w bool) { accelerated, wide = a, w }(accelerated, wide)
	f()
	wide = false
	f()
	accelerated = false
	f()
}

// twins requires one answer from every kernel.
func twins[T any](t *testing.T, f func() T) T {
	t.Helper()
	fast := f()
	everyKernel(func() { require.Equal(t, fast, f()) })
	return fast
}

func normals[T float32 | float64](n int, scale float64) []T {
	random := rand.New(rand.NewPCG(uint64(n), 1))
	x := make([]T, n)
	for i := range x {
		x[i] = T(random.NormFloat64() * scale)
	}
	return x
}

func TestSinCosMatchesTheStandardLibrary(t *testing.T) {
	for _, scale := range []float64{1e-9, 1, 100, 1e7} {
		x := append(normals[float64](4999, scale), 0, math.Pi, -math.Pi/2, math.Pi/4)
		got := twins(t, func() [2][]float64 {
			sin, cos := make([]float64, len(x)), make([]float64, len(x))
			SinCos(sin, cos, x)
			return [2][]float64{sin, cos}
		})
		for i := range x {
			require.InDelta(t, math.Sin(x[i]), got[0][i], 3e-16, "sin %v", x[i])
			require.InDelta(t, math.Cos(x[i]), got[1][i], 3e-16, "cos %v", x[i])
		}
	}
}

func TestFiniteFindsABadValueAnywhere(t *testing.T) {
	x := append(normals[float32](19, 1e30), math.MaxFloat32)
	require.True(t, twins(t, func() bool { return Finite(x) }))
	for i := range x {
		for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
			y := slices.Clone(x)
			y[i] = float32(bad)
			require.False(t, twins(t, func() bool { return Finite(y) }))
		}
	}
}

func TestClip(t *testing.T) {
	x := normals[float32](37, 3)
	got := twins(t, func() []float32 {
		dst := slices.Clone(x)
		Clip32(dst, -1, 2)
		return dst
	})
	for i := range x {
		require.Equal(t, min(max(x[i], -1), 2), got[i])
	}
}

func TestCopyWhere(t *testing.T) {
	src, mask := normals[float64](23, 1), make([]bool, 23)
	for i := range mask {
		mask[i] = src[i] > 0
	}
	got := twins(t, func() []float64 {
		dst := make([]float64, len(src))
		CopyWhere(dst, src, mask)
		return dst
	})
	for i := range src {
		require.Equal(t, max(src[i], 0), got[i])
	}
}

func BenchmarkSinCos(b *testing.B) {
	x, sin, cos := normals[float64](1000, 10), make([]float64, 1000), make([]float64, 1000)
	for b.Loop() {
		SinCos(sin, cos, x)
	}
}

func TestEither(t *testing.T) {
	a, b := make([]bool, 19), make([]bool, 19)
	a[0], a[7], b[7], b[9], a[18] = true, true, true, true, true
	require.Equal(t, []int{0, 7, 9, 18}, Either(nil, a, b))
}

func TestInterleaveAndBack(t *testing.T) {
	for width := 1; width <= 6; width++ {
		for _, lanes := range []int{1, 7, 8, 12, 37} {
			columns := slices.Collect(slices.Chunk(normals[float64](width*lanes, 1), lanes))
			rows := twins(t, func() []float32 {
				rows := make([]float32, width*lanes+4)
				Interleave(rows, columns)
				return rows
			})
			require.Equal(t, make([]float32, 4), rows[width*lanes:], "nothing is written past the rows")
			back := twins(t, func() [][]float32 {
				back := slices.Collect(slices.Chunk(make([]float32, width*lanes), lanes))
				Deinterleave(back, rows)
				return back
			})
			for i, x := range rows[:width*lanes] {
				require.Equal(t, float32(columns[i%width][i/width]), x)
				require.Equal(t, x, back[i%width][i/width])
			}
		}
	}
}

func TestIntegers(t *testing.T) {
	for _, odd := range []int64{7, -1, 1 << 31, 1<<32 + 1, math.MinInt64} {
		src := append(slices.Repeat([]int64{0, 3, 1 << 24}, 6), 5)
		src[4] = odd
		narrowed := twins(t, func() []float32 {
			dst := make([]float32, len(src))
			Narrow(dst, src)
			return dst
		})
		require.Equal(t, float32(odd), narrowed[4])
		require.Equal(t, src[5:], twins(t, func() []int64 {
			dst := make([]int64, len(src)-5)
			Widen(dst, narrowed[5:])
			return dst
		}))
	}
	for _, high := range [][]float32{{4}, {1, 31}, {2, 3, 4}} {
		rows := slices.Repeat(high, 11)
		require.True(t, twins(t, func() bool { return Counts(rows, high) }))
		for i := range rows {
			for _, bad := range []float32{rows[i] + 1, -1, 0.5, float32(math.NaN()), float32(math.Inf(1))} {
				changed := slices.Clone(rows)
				changed[i] = bad
				require.False(t, twins(t, func() bool { return Counts(changed, high) }))
			}
		}
	}
}

func TestClipWrapAndAdvance(t *testing.T) {
	x := normals[float64](39, 20)
	got := twins(t, func() [3][]float64 {
		clipped, wrapped, advanced := slices.Clone(x), slices.Clone(x), slices.Clone(x)
		Clip(clipped, -8, 3)
		Wrap(wrapped, x, 7)
		Advance(advanced, clipped, 0.05)
		return [3][]float64{clipped, wrapped, advanced}
	})
	for i := range x {
		clipped := min(max(x[i], -8), 3)
		require.InDeltaSlice(t, []float64{clipped, math.Remainder(x[i], 7), x[i] + 0.05*clipped}, []float64{got[0][i], got[1][i], got[2][i]}, 1e-13)
	}
}

func TestIncrement(t *testing.T) {
	for ahead := range 9 {
		everyKernel(func() {
			x := make([]int64, 9)
			x[ahead] = 3
			require.False(t, Increment(x, 5))
			require.True(t, Increment(x, 5))
			require.Equal(t, int64(2), slices.Min(x))
		})
	}
}
