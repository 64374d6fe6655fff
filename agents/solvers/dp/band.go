package dp

import (
	"github.com/peekgym/peekgym/internal/memory"
	"github.com/peekgym/peekgym/internal/vec"
)

// A band takes in steps of up to widestStep states.
const widestStep = 16

// banded solves a policy's equations in a model whose states lead to those of nearby numbers, along a line or round a ring.
type banded struct {
	below, above int
	isRing       bool
	// upper has, for each state, the weights of the states above it once those below are eliminated. right is the rest of its equation.
	upper, right []float64
	// row is the equation being eliminated, from below its state to above.
	row []float64
}

// banded returns nil unless the model has that form.
func (p *problem) banded() *banded {
	below, above, isRing := 0, 0, false
	for _, m := range p.actions {
		for state := range p.states {
			for _, next := range m.successors(state) {
				step := int(next) - state
				if step < -widestStep || step > widestStep {
					step, isRing = shortest(step, p.states), true
				}
				below, above = max(below, -step), max(above, step)
			}
			if max(below, above) > widestStep {
				return nil
			}
		}
	}
	if !p.need("band", 8*(above+1)*p.states) {
		return nil
	}
	return &banded{below, above, isRing, memory.Make[float64](above * p.states), make([]float64, p.states), make([]float64, below+1+above)}
}

// shortest returns a step that goes the shorter way round a ring.
func shortest(step, states int) int {
	switch {
	case step > states/2:
		return step - states
	case step < -states/2:
		return step + states
	}
	return step
}

// solve brings values near to those of x = reward + chosen·x. A ring is cut open at its first state, and then mended there.
func (b *banded) solve(values, reward []float64, chosen *quads) {
	states := len(b.right)
	b.solveStretch(values, reward, chosen, 0, states)
	if b.isRing {
		b.solveStretch(values, reward, chosen, states-states/16, states/8)
	}
}

// solveStretch solves for so many states from the first on. The rows sum to less than 1, so no pivot is 0.
func (b *banded) solveStretch(values, reward []float64, chosen *quads, first, count int) {
	states, below, above, row, upper, right := len(b.right), b.below, b.above, b.row, b.upper, b.right[:count]
	// A state's place is its distance from the first.
	wrapped := func(i int) int {
		if i >= states {
			return i - states
		}
		return i
	}
	for place := range right {
		clear(row)
		state := wrapped(first + place)
		sum, lane, columns := reward[state], uint(state)%vec.QuadRows, chosen.columnsOf(state)
		for k := range columns {
			next, weight := int(columns[k].Picks[lane]), columns[k].Weights[lane]
			to := wrapped(next - first + states)
			if entry := to - place + below; uint(entry) < uint(len(row)) && to < count {
				row[entry] += weight
			} else {
				sum += weight * values[next]
			}
		}
		for entry := max(0, below-place); entry < below; entry++ {
			weight, earlier := row[entry], place-below+entry
			sum += weight * right[earlier]
			for k, x := range upper[earlier*above:][:above] {
				row[entry+1+k] += weight * x
			}
		}
		inverse := 1 / (1 - row[below])
		right[place] = sum * inverse
		for k, x := range row[below+1:] {
			upper[place*above+k] = x * inverse
		}
	}
	for place := count - 1; place >= 0; place-- {
		sum := right[place]
		// The nearest goes last, since its value is the last to be ready.
		for k := min(above, count-1-place) - 1; k >= 0; k-- {
			sum += upper[place*above+k] * right[place+1+k]
		}
		right[place] = sum
		values[wrapped(first+place)] = sum
	}
}
