package dp

import (
	"context"
	"math/bits"

	"gonum.org/v1/gonum/floats"
)

const (
	// leastFill is the smallest entry that the factors keep. The rest go to the diagonal, so that each row keeps its sum.
	leastFill = 1e-4
	// leastPivot stands in for the 0 of a set of states that is never left.
	leastPivot = 1e-9
)

// factors is an incomplete LU decomposition of I - A, with the states taken in a given order.
// A is substochastic, so elimination needs no pivoting, and stays stable whatever is dropped.
type factors struct {
	// order has the state at each place, and place the place of each state.
	order, place []int32
	// lower and upper are by place. They have the signs of A, and upper's rows are divided by their pivots.
	lower, upper  matrix
	inversePivots []float64
	// row is the one being eliminated, and occupied has a bit for each of its entries.
	row      []float64
	occupied []uint64
	byPlace  []float64
}

func newFactors(order []int32) *factors {
	n := len(order)
	f := &factors{
		order: order, place: make([]int32, n), inversePivots: make([]float64, n),
		row: make([]float64, n), occupied: make([]uint64, n/64+1), byPlace: make([]float64, n),
	}
	for place, state := range order {
		f.place[state] = int32(place)
	}
	return f
}

// decompose factors the rows of A. It gives up, and reports false, if room refuses the number of entries.
func (f *factors) decompose(ctx context.Context, rows [][]mass, room func(entries int) bool) bool {
	f.lower.empty()
	f.upper.empty()
	for place, state := range f.order {
		f.eliminate(int32(place), rows[state])
		if place%64 == 0 && (ctx.Err() != nil || !room(len(f.lower.next)+len(f.upper.next))) {
			return false
		}
	}
	return true
}

// eliminate appends the next row to both factors.
func (f *factors) eliminate(diagonal int32, entries []mass) {
	first, last := diagonal, diagonal
	add := func(place int32, x float64) {
		f.row[place] += x
		f.occupied[place>>6] |= 1 << (place & 63)
	}
	pivot := 1.0
	for _, entry := range entries {
		place := f.place[entry.state]
		add(place, entry.weight)
		first = min(first, place)
		last = max(last, place)
	}
	for word := first >> 6; word <= last>>6; word++ {
		for f.occupied[word] != 0 {
			place := word<<6 + int32(bits.TrailingZeros64(f.occupied[word]))
			f.occupied[word] &= f.occupied[word] - 1
			x := f.row[place]
			f.row[place] = 0
			switch {
			case place == diagonal || x < leastFill:
				pivot -= x
			case place > diagonal:
				f.upper.put(place, x)
			default:
				f.lower.put(place, x)
				for k := f.upper.first[place]; k < f.upper.first[place+1]; k++ {
					add(f.upper.next[k], x*f.upper.chance[k])
					last = max(last, f.upper.next[k])
				}
			}
		}
	}
	f.lower.endRow()
	f.upper.endRow()
	f.inversePivots[diagonal] = 1 / max(pivot, leastPivot)
	floats.Scale(f.inversePivots[diagonal], f.upper.chances(int(diagonal)))
}

// solve sets dst to about (I - A)⁻¹·b. They may be the same slice.
func (f *factors) solve(dst, b []float64) {
	x := f.byPlace
	for place, state := range f.order {
		x[place] = (b[state] + f.lower.expect(place, x)) * f.inversePivots[place]
	}
	for place := len(x) - 1; place >= 0; place-- {
		x[place] += f.upper.expect(place, x)
		dst[f.order[place]] = x[place]
	}
}

// empty removes all rows, and keeps their memory.
func (m *matrix) empty() {
	m.first = append(m.first[:0], 0)
	m.next = m.next[:0]
	m.chance = m.chance[:0]
}

// put adds an entry to the row that endRow will end.
func (m *matrix) put(next int32, chance float64) {
	m.next = append(m.next, next)
	m.chance = append(m.chance, chance)
}

func (m *matrix) endRow() { m.first = append(m.first, int32(len(m.next))) }
