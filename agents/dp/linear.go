package dp

import (
	"context"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
)

// fixedPoint solves x = b + A·x, starting from x, where A is substochastic and apply
// multiplies by it. Rounds of GMRES give the speed. Plain iteration, which cannot
// stall as restarted GMRES can, takes over for a while after a poor round.
func fixedPoint(ctx context.Context, x, b []float64, apply func(dst, x []float64), precision float64) error {
	const rounding = 1e-14
	n := len(x)
	g := &gmres{apply: apply, size: min(n, max(24, 1<<15/n))}
	residual, trial := make([]float64, n), make([]float64, n)
	measure := func(x []float64) float64 {
		apply(residual, x)
		floats.Add(residual, b)
		floats.Sub(residual, x)
		return largest(residual)
	}
	patience := g.size
	for gap := measure(x); ctx.Err() == nil; {
		goal := max(precision, rounding*max(largest(x), largest(b)))
		if gap <= goal {
			return nil
		}
		before := floats.Norm(residual, 2)
		copy(trial, x)
		g.improve(trial, residual, before*goal/gap/2)
		gap = measure(trial)
		after := floats.Norm(residual, 2)
		if after < before {
			copy(x, trial)
		}
		if after < 0.7*before {
			continue
		}
		if gap = measure(x); gap <= 100*goal && precision == exact {
			return nil // Rounding in long strings allows no better.
		}
		for range patience {
			floats.Add(x, residual)
			gap = measure(x)
		}
		patience = min(2*patience, 512)
	}
	return context.Cause(ctx)
}

// gmres is one round of Saad and Schultz's method for (I - A)·x = b.
type gmres struct {
	apply func(dst, x []float64)
	size  int
	basis [][]float64
}

func (g *gmres) vector(k, n int) []float64 {
	if k == len(g.basis) {
		g.basis = append(g.basis, make([]float64, n))
	}
	return g.basis[k]
}

// improve moves x, whose residual is given, until the residual's norm is below goal or the round is over.
func (g *gmres) improve(x, residual []float64, goal float64) {
	upper := blas64.Triangular{Uplo: blas.Upper, Diag: blas.NonUnit, Stride: g.size, Data: make([]float64, g.size*g.size)}
	cos, sin := make([]float64, g.size), make([]float64, g.size)
	column, rhs := make([]float64, g.size+1), make([]float64, g.size+1)
	rhs[0] = floats.Norm(residual, 2)
	floats.ScaleTo(g.vector(0, len(x)), 1/rhs[0], residual)
	for k := 0; k < g.size && math.Abs(rhs[k]) > goal; k++ {
		w := g.vector(k+1, len(x))
		g.apply(w, g.basis[k])
		floats.SubTo(w, g.basis[k], w)
		for j, v := range g.basis[:k+1] {
			column[j] = floats.Dot(w, v)
			floats.AddScaled(w, -column[j], v)
		}
		if column[k+1] = math.Sqrt(floats.Dot(w, w)); column[k+1] > 0 {
			floats.Scale(1/column[k+1], w)
		}
		for j := range k {
			column[j], column[j+1] = cos[j]*column[j]+sin[j]*column[j+1], cos[j]*column[j+1]-sin[j]*column[j]
		}
		if cos[k], sin[k], column[k], _ = blas64.Rotg(column[k], column[k+1]); column[k] == 0 {
			break
		}
		rhs[k], rhs[k+1] = cos[k]*rhs[k], -sin[k]*rhs[k]
		for j := range k + 1 {
			upper.Data[j*g.size+k] = column[j]
		}
		upper.N = k + 1
	}
	blas64.Trsv(blas.NoTrans, upper, blas64.Vector{N: upper.N, Inc: 1, Data: rhs})
	for j, v := range g.basis[:upper.N] {
		floats.AddScaled(x, rhs[j], v)
	}
}

// largest is the greatest magnitude in x.
func largest(x []float64) float64 {
	return math.Abs(x[blas64.Iamax(blas64.Vector{N: len(x), Inc: 1, Data: x})])
}
