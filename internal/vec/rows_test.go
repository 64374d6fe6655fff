package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
)

// TestSparseProducts holds both layouts against a dense matrix. Some rows, and a whole quad, are empty.
func TestSparseProducts(t *testing.T) {
	const n = 24
	random := rand.New(rand.NewPCG(1, 2))
	x, base := normals[float64](n, 1), normals[float64](n, 2)
	m, first, want := Compressed{First: []int32{0}}, []int{0}, slices.Clone(base)
	var columns []QuadColumn
	for quad := range n / QuadRows {
		columns = append(columns, make([]QuadColumn, quad)...)
		first = append(first, len(columns))
		for lane := range QuadRows {
			dense := make([]float64, n)
			for k := range random.IntN(quad + 1) {
				pick, weight := random.Int32N(n), random.NormFloat64()
				dense[pick] += weight
				m.Picks, m.Weights = append(m.Picks, pick), append(m.Weights, 2*weight)
				columns[first[quad]+k].Picks[lane], columns[first[quad]+k].Weights[lane] = pick, weight
			}
			m.First = append(m.First, int32(len(m.Picks)))
			want[quad*QuadRows+lane] += floats.Dot(dense, x)
		}
	}
	rows, twin, twinInPlace := []int32{23, 0, 9, 9, 17}, make([]float64, 5), slices.Clone(x)
	someRowsTwin(twin, rows, base, 0.5, m, x)
	quadsTwin(twinInPlace, base, first, columns, twinInPlace)
	for i, row := range rows {
		require.InDelta(t, want[row], twin[i], 1e-12)
	}
	everyKernel(func() {
		got := make([]float64, n)
		SomeRows(got, rows, base, 0.5, m, x)
		require.Equal(t, twin, got[:len(rows)])
		Quads(got[:8], base[:8], first, columns, x)
		Quads(got[8:], base[8:], first[2:], columns, x)
		require.InDeltaSlice(t, want, got, 1e-12)
		copy(got, x)
		Quads(got, base, first, columns, got)
		require.Equal(t, twinInPlace, got)
	})
}

func TestGaps(t *testing.T) {
	for n := 1; n < 40; n++ {
		x, y := normals[float64](n, 1), normals[float64](n, 2)
		gaps := floats.SubTo(make([]float64, n), x, y)
		everyKernel(func() {
			low, high := Gaps(x, y)
			require.Equal(t, []float64{slices.Min(gaps), slices.Max(gaps)}, []float64{low, high})
		})
	}
}

func TestRace(t *testing.T) {
	const rounds = 5
	entries := normals[float64](rounds*RaceLanes, 1)
	for i, x := range entries {
		entries[i] = math.Round(2*x) + 10 // With ties.
	}
	everyKernel(func() {
		var race Race
		race.Begin()
		for round := range rounds {
			for lane := range RaceLanes {
				race.Entries[lane] = entries[lane*rounds+round]
			}
			race.Run(round)
		}
		for lane := range RaceLanes {
			own := entries[lane*rounds:][:rounds]
			sorted := slices.Sorted(slices.Values(own))
			require.Equal(t, sorted[rounds-2:], []float64{race.Second[lane], race.Best[lane]})
			require.Equal(t, floats.MaxIdx(own), int(race.Leaders[lane]))
		}
	})
}
