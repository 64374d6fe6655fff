package vec

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
)

func general(m Matrix) blas32.General {
	return blas32.General{Rows: m.Rows, Cols: m.Columns, Stride: m.RowStride, Data: m.Data}
}

func randomMatrix(rows, columns int) Matrix {
	return RowMajor(normals[float32](rows*columns, 1), rows, columns)
}

func TestProductsMatchGonum(t *testing.T) {
	for _, shape := range [][3]int{{1, 1, 16}, {7, 5, 48}, {64, 65, 128}, {3, 64, 64}} {
		m, k, n := shape[0], shape[1], shape[2]
		everyKernel(func() {
			a, transposed, b, got, want := randomMatrix(m, k), randomMatrix(k, m), randomMatrix(k, n), randomMatrix(m, n), randomMatrix(m, n)
			Product(got, a, b)
			blas32.Gemm(blas.NoTrans, blas.NoTrans, 1, general(a), general(b), 0, general(want))
			require.InDeltaSlice(t, want.Data, got.Data, 1e-4)

			Product(got, transposed.T(), b)
			blas32.Gemm(blas.Trans, blas.NoTrans, 1, general(transposed), general(b), 0, general(want))
			require.InDeltaSlice(t, want.Data, got.Data, 1e-4)

			sum := randomMatrix(m, k)
			AddDots(sum, want, b)
			blas32.Gemm(blas.NoTrans, blas.Trans, 1, general(want), general(b), 1, general(a))
			require.InDeltaSlice(t, a.Data, sum.Data, 2e-3)
		})
	}
}

func TestTanh(t *testing.T) {
	x := append(normals[float32](5000, 4), 0, 1e30, -1e30)
	everyKernel(func() {
		y, slope := slices.Clone(x), slices.Repeat([]float32{2}, len(x))
		Tanh(y)
		TanhSlope(slope, y)
		for i := range x {
			want := math.Tanh(float64(x[i]))
			require.InDelta(t, want, y[i], 5e-7)
			require.InDelta(t, 2*(1-want*want), slope[i], 2e-6)
		}
	})
}

func BenchmarkProducts(b *testing.B) {
	w, x, y := randomMatrix(64, 64), randomMatrix(64, 128), randomMatrix(64, 128)
	for name, run := range map[string]func(){"Product": func() { Product(y, w, x) }, "AddDots": func() { AddDots(w, y, x) }} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run()
			}
			b.ReportMetric(2*64*64*128*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
		})
	}
}
