package dp

import (
	"slices"

	"github.com/peekgym/peekgym/internal/vec"
)

// diagonals is a matrix that moves most states by the same few steps, times the discount.
// Its product reads memory in order, and is several times as quick as that of compressed rows.
type diagonals struct {
	// The stencil gives the rows from first up to end. Its offsets are the steps plus first.
	first, end int
	offsets    []int
	weights    []float64
	// irregular lists the rows that it leaves out, or gets wrong.
	irregular []int
}

// diagonalsOf returns nil if too many rows are irregular.
func diagonalsOf(m *matrix, discount float64) *diagonals {
	states, steps := len(m.first)-1, m.usualSteps()
	if len(steps) == 0 {
		return nil
	}
	d := &diagonals{first: max(0, -steps[0])}
	rows := max(0, states-d.first-max(0, steps[len(steps)-1]))
	rows -= rows % vec.StencilBlock
	d.end = d.first + rows
	d.weights = make([]float64, rows*len(steps))
	for _, step := range steps {
		d.offsets = append(d.offsets, d.first+step)
	}
	for state := range states {
		if state < d.first || state >= d.end || !d.fill(m, state, discount) {
			d.irregular = append(d.irregular, state)
		}
	}
	if len(d.irregular) > states/4 {
		return nil
	}
	return d
}

// usualSteps returns the steps that at least a quarter of the states can take, in order.
func (m *matrix) usualSteps() (steps []int) {
	states := len(m.first) - 1
	takers := make([]int32, 2*states)
	for state := range states {
		for _, next := range m.successors(state) {
			takers[states+int(next)-state]++
		}
	}
	for i, count := range takers {
		if 4*int(count) >= states {
			steps = append(steps, i-states)
		}
	}
	return steps
}

// fill copies a row, and reports whether all of it lies on the diagonals.
func (d *diagonals) fill(m *matrix, state int, discount float64) bool {
	row, chances := state-d.first, m.chances(state)
	for k, next := range m.successors(state) {
		diagonal, found := slices.BinarySearch(d.offsets, int(next)-row)
		if !found {
			return false
		}
		d.weights[vec.StencilIndex(row, diagonal, len(d.offsets))] += discount * chances[k]
	}
	return true
}

// multiply is that of m, from which d was made. The values must be finite, since some are multiplied by 0.
func (d *diagonals) multiply(m *matrix, dst []float64, discount float64, x []float64) {
	vec.Stencil(dst[d.first:d.end], x, d.weights, d.offsets)
	for _, state := range d.irregular {
		dst[state] = discount * m.expect(state, x)
	}
}
