package pomdp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/peekgym/peekgym/internal/vec"
)

// side says which way from a fixed point a value may err.
type side float64

const (
	below side = -1
	above side = 1
)

// settle returns values that are sure to lie on one side of the fixed point of a sweep, which works in place on x, is
// monotone, and contracts by the discount. It stops within a tolerance, or when the work is spent.
//
// The certificate is the sweep's own: if it moves no value by more than d, all later sweeps move none by more than d times the reach.
// So the guesses between sweeps may be as bold as they like.
func (s *solver) settle(w *worker, x []float64, sweep func(), sure side, tolerance, work float64) (best []float64, settled bool) {
	if s.staged {
		sweep()
		return x, true
	}
	best = slices.Repeat([]float64{math.Inf(int(sure))}, len(x))
	var guesser anderson
	w.borrow(settleBytes * len(x))
	change := make([]float64, len(x))
	for end := w.work + work; ; {
		copy(change, x)
		sweep()
		floats.SubTo(change, x, change)
		rise, fall := max(0, floats.Max(change)), min(0, floats.Min(change))
		for i := range best {
			if sure == above && x[i]+rise*s.reach < best[i] {
				best[i] = x[i] + rise*s.reach
			} else if sure == below && x[i]+fall*s.reach > best[i] {
				best[i] = x[i] + fall*s.reach
			}
		}
		w.work += entryCost * float64(8*len(x)+20*objectCost)
		settled = (rise-fall)*s.reach <= tolerance
		if settled || w.work > end || s.ctx.Err() != nil {
			return best, settled
		}
		guesser.leap(x, change)
	}
}

// settleBytes is what settle holds for each value.
const settleBytes = 8 * (2*andersonMemory + 5)

const andersonMemory = 6

// anderson speeds an iteration up: it mixes the latest results so that their changes nearly cancel.
type anderson struct {
	// These hold the differences between successive results and changes, and the latest of each.
	results, changes [][]float64
	result, change   []float64
	products         [andersonMemory][andersonMemory]float64
	steps            int
	// least is the smallest change since the history began.
	least float64
}

// leap moves the latest result to the next guess.
func (a *anderson) leap(result, change []float64) {
	size := floats.Dot(change, change)
	if a.result == nil || size > 100*a.least {
		a.result, a.change = append(a.result[:0], result...), append(a.change[:0], change...)
		a.steps, a.least = 0, size
		return
	}
	a.least = min(a.least, size)
	slot := a.steps % andersonMemory
	if slot == len(a.results) {
		a.results, a.changes = append(a.results, make([]float64, len(result))), append(a.changes, make([]float64, len(result)))
	}
	floats.SubTo(a.results[slot], result, a.result)
	floats.SubTo(a.changes[slot], change, a.change)
	copy(a.result, result)
	copy(a.change, change)
	a.steps++
	count := min(a.steps, andersonMemory)
	for i := range count {
		a.products[i][slot] = floats.Dot(a.changes[i], a.changes[slot])
		a.products[slot][i] = a.products[i][slot]
	}
	normal, target := mat.NewSymDense(count, nil), mat.NewVecDense(count, nil)
	for i := range count {
		for j := range i {
			normal.SetSym(i, j, a.products[i][j])
		}
		normal.SetSym(i, i, a.products[i][i]*(1+1e-10))
		target.SetVec(i, floats.Dot(a.changes[i], change))
	}
	var factors mat.Cholesky
	if !factors.Factorize(normal) || factors.SolveVecTo(target, target) != nil {
		a.steps = 0
		return
	}
	for i := range count {
		vec.Advance(result, a.results[i], -target.AtVec(i))
	}
}
