package dp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// crowds holds the chances that wait for a leg as a vector, once they cover many states. A tick is then one product.
type crowds struct {
	// crowd is by leg, and adds to what is listed as waiting.
	crowd   [][]float64
	vectors [][]float64
	// reversed is by action, and is made on demand.
	reversed   []*reversal
	crowdBytes int
}

// reversal is an action's transposed matrix and its diagonals. It is empty if there is no such form.
type reversal struct {
	matrix
	diagonals *diagonals
}

func (r *routes) reversal(action int32) *reversal {
	if r.reversed == nil {
		r.reversed = make([]*reversal, len(r.actions))
	}
	if r.reversed[action] != nil {
		return r.reversed[action]
	}
	t := new(reversal)
	r.reversed[action] = t
	if m := &r.actions[action]; len(m.usualSteps()) > 0 {
		t.matrix = m.transposed()
		t.diagonals = diagonalsOf(&t.matrix, 1)
		r.crowdBytes += 4*r.states + 12*len(t.next)
	}
	if t.diagonals != nil {
		r.crowdBytes += 8 * len(t.diagonals.weights)
	}
	return t
}

// scatter sets dst to where some weights are a tick later, times a factor.
func (m *matrix) scatter(dst []float64, factor float64, from []float64) {
	clear(dst)
	for state, weight := range from {
		if weight == 0 {
			continue
		}
		weight *= factor
		next := m.successors(state)
		for k, chance := range m.chances(state)[:len(next)] {
			dst[next[k]] += weight * chance
		}
	}
}

func (m *matrix) transposed() matrix {
	t := matrix{make([]int32, len(m.first)), make([]int32, len(m.next)), make([]float64, len(m.next))}
	for _, next := range m.next {
		t.first[next+1]++
	}
	for state := range len(t.first) - 1 {
		t.first[state+1] += t.first[state]
	}
	free := slices.Clone(t.first)
	for state := range len(t.first) - 1 {
		chances := m.chances(state)
		for k, next := range m.successors(state) {
			t.next[free[next]], t.chance[free[next]] = int32(state), chances[k]
			free[next]++
		}
	}
	return t
}

// vector returns one that is not in use, and may hold anything.
func (r *routes) vector() []float64 {
	if len(r.vectors) == 0 {
		r.crowdBytes += 8 * r.states
		return make([]float64, r.states)
	}
	last := r.vectors[len(r.vectors)-1]
	r.vectors = r.vectors[:len(r.vectors)-1]
	return last
}

// moveCrowd plays a leg for its crowd and for a list. It returns where they arrive, and their total before.
func (r *routes) moveCrowd(number int32, list []mass, discount float64) (moved []float64, total float64) {
	from := r.crowd[number]
	r.crowd[number] = nil
	if from == nil {
		from = r.vector()
		clear(from)
	}
	for _, source := range list {
		from[source.state] += source.weight
	}
	moved, total = r.vector(), floats.Sum(from)
	action := r.legs[number].action
	if t := r.reversal(action); t.diagonals != nil && !math.IsInf(total, 0) {
		t.diagonals.multiply(&t.matrix, moved, 1, from)
		floats.Scale(discount, moved)
		r.work += len(t.next) / 2
	} else {
		r.actions[action].scatter(moved, discount, from)
		r.work += r.states + 2*len(r.actions[action].next)
	}
	r.vectors = append(r.vectors, from)
	return moved, total
}

// merge adds a vector to dst, and takes it out of use.
func (r *routes) merge(dst, vector []float64) {
	floats.Add(dst, vector)
	r.vectors = append(r.vectors, vector)
}

func (r *routes) joinCrowd(number int32, vector []float64) {
	if r.crowd[number] == nil {
		r.crowd[number] = vector
		return
	}
	r.merge(r.crowd[number], vector)
}
