package dp

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/peekgym/peekgym/internal/gmres"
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
	// precondition returns what roughly solves the equations, or nil. That takes work, so it is told
	// whether GMRES has proved slow without. It may itself be nil.
	precondition func(ctx context.Context, slow bool) (inverse func(dst, b []float64))
	// latest is A·multiplied.
	multiplied, latest []float64
}

// product returns A·x, which must not be changed. A residual and its noise often ask for the same one.
func (s *system) product(x []float64) []float64 {
	if !slices.Equal(x, s.multiplied) {
		s.multiplied = slices.Clone(x)
		s.latest = make([]float64, len(x))
		s.apply(s.latest, x)
	}
	return s.latest
}

// noise returns how far rounding may put each equation out.
func (s *system) noise(x []float64) []float64 {
	noise := make([]float64, len(x))
	if slices.Min(x) >= 0 || slices.Max(x) <= 0 {
		noise = magnitudes(s.product(x))
	} else {
		s.apply(noise, magnitudes(x))
	}
	for i := range noise {
		noise[i] = s.grain[i]*(s.sizes[i]+noise[i]) + s.floor
	}
	return noise
}

func (s *system) residual(dst, x []float64) {
	floats.AddTo(dst, s.product(x), s.b)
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
	g := &gmres.Round{Apply: s.apply, Size: min(n, max(24, 1<<15/n))}
	trial := make([]float64, n)
	now := s.measure(x, enough)
	// stalled counts the products since the norm was last 1% below mark.
	patience, stalled, mark := g.Size, 0, now.norm
	slow, mayPrecondition := false, s.precondition != nil
	for !(now.worst <= 1) && ctx.Err() == nil {
		if mayPrecondition {
			g.Inverse = s.precondition(ctx, slow)
		}
		before := now.norm
		copy(trial, x)
		wasSlow := slow
		slow = g.Improve(ctx, trial, now.residual, before*max(1/now.worst/2, 1e-14))
		if after := s.measure(trial, enough); after.norm < before {
			copy(x, trial)
			now = after
		}
		// A poor round with stale factors says nothing of fresh ones.
		if now.norm < 0.7*before || mayPrecondition && slow && !wasSlow {
			continue
		}
		if now.worst <= 100 && enough == exact {
			return nil // Rounding in long strings allows no better.
		}
		if g.Inverse != nil {
			g.Inverse, mayPrecondition = nil, false
		}
		for i := 0; i < patience && ctx.Err() == nil; i++ {
			s.apply(trial, x)
			floats.AddTo(x, trial, s.b)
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
	rough := *s
	rough.b, rough.sizes, rough.floor = amounts, amounts, s.floor/8
	moved := make([]float64, len(amounts))
	err := rough.solve(ctx, moved, precision{share: 0.25})
	// Solving so roughly can fall short by a quarter.
	floats.Scale(4.0/3, moved)
	return magnitudes(moved), err
}
