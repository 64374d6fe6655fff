// Package gmres solves linear equations from products alone.
package gmres

import (
	"context"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
)

// preconditionedSteps ends a round early, since one that needs more has a stale preconditioner.
const preconditionedSteps = 12

// Round is one round of Saad and Schultz's method for (I - A)·x = b.
type Round struct {
	// Apply multiplies by A.
	Apply func(dst, x []float64)
	// Inverse roughly solves the equations, and preconditions them on the right. It may be nil.
	Inverse func(dst, b []float64)
	// Size is the most products.
	Size  int
	basis [][]float64
}

func (g *Round) vector(k, n int) []float64 {
	if k == len(g.basis) {
		g.basis = append(g.basis, make([]float64, n))
	}
	return g.basis[k]
}

// Improve moves x, whose residual is given, until the residual's norm is below goal or the round is over.
// It reports whether the round was too short.
func (g *Round) Improve(ctx context.Context, x, residual []float64, goal float64) (tooShort bool) {
	scratch := make([]float64, len(x))
	upper := blas64.Triangular{Uplo: blas.Upper, Diag: blas.NonUnit, Stride: g.Size, Data: make([]float64, g.Size*g.Size)}
	cos, sin := make([]float64, g.Size), make([]float64, g.Size)
	column, rhs := make([]float64, g.Size+1), make([]float64, g.Size+1)
	rhs[0] = floats.Norm(residual, 2)
	floats.ScaleTo(g.vector(0, len(x)), 1/rhs[0], residual)
	steps := g.Size
	if g.Inverse != nil {
		steps = min(steps, preconditionedSteps)
	}
	for k := 0; k < steps && math.Abs(rhs[k]) > goal && ctx.Err() == nil; k++ {
		w := g.vector(k+1, len(x))
		direction := g.precondition(scratch, g.basis[k])
		g.Apply(w, direction)
		floats.SubTo(w, direction, w)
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
			upper.Data[j*g.Size+k] = column[j]
		}
		upper.N = k + 1
	}
	blas64.Trsv(blas.NoTrans, upper, blas64.Vector{N: upper.N, Inc: 1, Data: rhs})
	clear(scratch)
	for j, v := range g.basis[:upper.N] {
		floats.AddScaled(scratch, rhs[j], v)
	}
	floats.Add(x, g.precondition(scratch, scratch))
	return math.Abs(rhs[steps]) > goal
}

// precondition returns v with the inverse applied. It may use dst for that.
func (g *Round) precondition(dst, v []float64) []float64 {
	if g.Inverse == nil {
		return v
	}
	g.Inverse(dst, v)
	return dst
}
