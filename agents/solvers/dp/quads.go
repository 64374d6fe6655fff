package dp

import (
	"github.com/peekgym/peekgym/internal/memory"
	"github.com/peekgym/peekgym/internal/vec"
)

// quads is a matrix whose rows lie side by side in fours, each with room for any action's. Four sums then
// go on at once, and a product seldom has to guess where a row ends: it is several times as quick as that of compressed rows.
type quads struct {
	// The rows from 4q on have columns[first[q]:first[q+1]].
	first   []int
	columns []vec.QuadColumn
}

// quads returns nil if the memory is refused.
func (p *problem) quads() *quads {
	count := (p.states + vec.QuadRows - 1) / vec.QuadRows
	first := make([]int, count+1)
	for _, m := range p.actions {
		for state, end := range m.first[1:] {
			width := &first[state/vec.QuadRows+1]
			*width = max(*width, int(end-m.first[state]))
		}
	}
	for quad := range count {
		first[quad+1] += first[quad]
	}
	if !p.need("chosen rows", 12*vec.QuadRows*first[count]) {
		return nil
	}
	return &quads{first, memory.Make[vec.QuadColumn](first[count])}
}

func (q *quads) columnsOf(state int) []vec.QuadColumn {
	quad := uint(state) / vec.QuadRows
	return q.columns[q.first[quad]:q.first[quad+1]]
}

// setRow copies a state's row, times a factor.
func (q *quads) setRow(state int, m *matrix, factor float64) {
	lane, columns := uint(state)%vec.QuadRows, q.columnsOf(state)
	next, chances := m.successors(state), m.chances(state)
	for k := range next {
		columns[k].Picks[lane] = next[k]
		columns[k].Weights[lane] = factor * chances[k]
	}
	for k := len(next); k < len(columns); k++ {
		columns[k].Weights[lane] = 0
	}
}

// multiply sets dst to base plus the product with x, in the rows from one up to another. Both are multiples of 4.
func (q *quads) multiply(dst, base, x []float64, from, to int) {
	vec.Quads(dst[from:to], base[from:to], q.first[from/vec.QuadRows:], q.columns, x)
}
