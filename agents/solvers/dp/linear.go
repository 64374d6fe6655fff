package dp

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
)

// system is the equations x = b + A·x, where A is substochastic. Each is solved to its own rounding,
// so that a state of great value cannot blur one of little.
type system struct {
	// apply multiplies by A.
	apply func(dst, x []float64)
	// sizes are the magnitudes of what went into b, and grain the share of a magnitude that rounding may take.
	b, sizes, grain []float64
	// floor is what counts as nothing beside any reward.
	floor float64
}

// noise returns how far rounding may put each equation out.
func (s *system) noise(x []float64) []float64 {
	noise := make([]float64, len(x))
	s.apply(noise, magnitudes(x))
	for i := range noise {
		noise[i] = s.grain[i]*(s.sizes[i]+noise[i]) + s.floor
	}
	return noise
}

func (s *system) residual(dst, x []float64) {
	s.apply(dst, x)
	floats.Add(dst, s.b)
	floats.Sub(dst, x)
}

// shortfall is how far some x is from a solution.
type shortfall struct {
	// residual has 0 for the equations that are well within their allowance, and norm is its length.
	residual []float64
	norm     float64
	// worst is the largest ratio of a residual to its allowance.
	worst float64
}

// precision lets an equation be out by more than rounding: by an amount, or by a share of its size.
type precision struct{ amount, share float64 }

// exact stands for "as exactly as floating point allows".
var exact precision

func (s *system) measure(x []float64, enough precision) shortfall {
	f := shortfall{residual: make([]float64, len(x))}
	s.residual(f.residual, x)
	for i, noise := range s.noise(x) {
		ratio := math.Abs(f.residual[i]) / max(noise, enough.amount, enough.share*s.sizes[i])
		f.worst = max(f.worst, ratio)
		if ratio < 0.25 {
			f.residual[i] = 0
		}
	}
	f.norm = floats.Norm(f.residual, 2)
	return f
}

// solve improves x until it is a solution. Rounds of GMRES give the speed. Plain iteration,
// which cannot stall as restarted GMRES can, takes over for a while after a poor round.
func (s *system) solve(ctx context.Context, x []float64, enough precision) error {
	n := len(x)
	g := &gmres{apply: s.apply, size: min(n, max(24, 1<<15/n))}
	trial := make([]float64, n)
	now := s.measure(x, enough)
	// stalled counts the products since the norm was last 1% below mark.
	patience, stalled, mark := g.size, 0, now.norm
	for !(now.worst <= 1) && ctx.Err() == nil {
		before := now.norm
		copy(trial, x)
		g.improve(trial, now.residual, before*max(1/now.worst/2, 1e-14))
		if after := s.measure(trial, enough); after.norm < before {
			copy(x, trial)
			now = after
		}
		if now.norm < 0.7*before {
			continue
		}
		if now.worst <= 100 && enough == exact {
			return nil // Rounding in long strings allows no better.
		}
		for range patience {
			s.residual(trial, x)
			floats.Add(x, trial)
		}
		now = s.measure(x, enough)
		stalled += patience
		patience = min(2*patience, 512)
		if now.norm < 0.99*mark {
			stalled, mark = 0, now.norm
		} else if stalled > 50*n+1000 {
			return imprecise()
		}
	}
	return context.Cause(ctx)
}

// spreadOut returns how far the solution may move if each equation is out by the given amount.
func (s *system) spreadOut(ctx context.Context, amounts []float64) ([]float64, error) {
	rough := system{s.apply, amounts, amounts, s.grain, s.floor / 8}
	moved := make([]float64, len(amounts))
	err := rough.solve(ctx, moved, precision{share: 0.25})
	// Solving so roughly can fall short by a quarter.
	floats.Scale(4.0/3, moved)
	return magnitudes(moved), err
}
