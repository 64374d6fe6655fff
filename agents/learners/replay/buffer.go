package replay

import (
	"math"
	"slices"
	"unsafe"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/memory"
	"github.com/peekgym/peekgym/internal/vec"
)

// none stands for no entry.
const none = -1

// entry is what came of one move.
type entry struct {
	// The cost is kept apart, so that an old move is learnt from at today's price. discount is 0 at a termination.
	reward, cost, discount float64
	choice                 int
	// following is the slot of the move that a return may go on to. It is newer, so it is never overwritten first.
	following int
}

// buffer keeps the latest moves. Move number n is in slot n modulo the capacity.
type buffer struct {
	width, levels, capacity int
	added                   int
	entries                 []entry
	// values has, for each slot, the inputs before the move, its levels, and the inputs after it.
	values []float32
	// With an exponent above 0, moves are drawn by priority (Schaul et al. 2016). A new one has the greatest so far.
	exponent, greatest float64
	priorities         priorities
}

func newBuffer(s *Settings, p *policy) *buffer {
	b := &buffer{width: p.Width, levels: len(p.continuous), capacity: s.capacity(), exponent: s.Priority, greatest: 1}
	b.entries = memory.Make[entry](b.capacity)[:0]
	b.values = memory.Make[float32](b.capacity * b.stride())[:0]
	if b.exponent > 0 {
		b.priorities = newPriorities(b.capacity)
	}
	return b
}

func bufferFootprint(s *Settings, p *policy) int {
	each := int(unsafe.Sizeof(entry{})) + 4*(2*p.Width+len(p.continuous))
	if s.Priority > 0 {
		each += 2 * 8
	}
	return s.capacity() * each
}

func (b *buffer) parts() []any {
	return []any{&b.added, &b.entries, &b.values, &b.greatest, &b.priorities}
}

func (b *buffer) stride() int { return 2*b.width + b.levels }

func (b *buffer) slot(i int) (before, levels, after []float32) {
	values := b.values[i*b.stride():][:b.stride()]
	return values[:b.width], values[b.width:][:b.levels], values[b.width+b.levels:]
}

// add keeps a move, and returns its number. previous is that of the move whose return goes on to it, or none.
func (b *buffer) add(e entry, before, levels, after []float32, previous int) (number int) {
	number = b.added
	b.added++
	slot := number % b.capacity
	if slot == len(b.entries) {
		b.entries = b.entries[:slot+1]
		b.values = b.values[:(slot+1)*b.stride()]
	}
	e.following = none
	b.entries[slot] = e
	keptBefore, keptLevels, keptAfter := b.slot(slot)
	copy(keptBefore, before)
	copy(keptLevels, levels)
	copy(keptAfter, after)
	if previous != none && number-previous < b.capacity {
		b.entries[previous%b.capacity].following = slot
	}
	if b.exponent > 0 {
		b.priorities.set(slot, b.greatest)
	}
	return number
}

// sum adds up the rewards of at most so many moves from a slot on, with a share of their costs given back.
func (b *buffer) sum(slot, moves int, refund float64) (reward, discount float64, last int) {
	discount = 1
	for ; moves > 0 && slot != none; moves-- {
		e := &b.entries[slot]
		reward += discount * (e.reward + refund*e.cost)
		discount *= e.discount
		last, slot = slot, e.following
	}
	return reward, discount, last
}

// batch is the moves of one update, with a column for each.
type batch struct {
	before, levels, after vec.Matrix
	slots, choices        []int
	rewards, discounts    []float64
	// weights are each move's in the loss. The rule adds its errors, in units of the values' spread.
	weights, errors []float64
}

func newMatrix(rows, samples int) vec.Matrix {
	columns := (samples + vec.Lanes - 1) / vec.Lanes * vec.Lanes
	return vec.RowMajor(memory.Make[float32](rows*columns), rows, columns)
}

func newBatch(size int, p *policy) *batch {
	return &batch{
		before: newMatrix(p.Width, size), levels: newMatrix(len(p.continuous), size), after: newMatrix(p.Width, size),
		slots: make([]int, size), choices: make([]int, size), rewards: make([]float64, size), discounts: make([]float64, size),
		weights: slices.Repeat([]float64{1 / float64(size)}, size), errors: make([]float64, size),
	}
}

func batchFootprint(size int, p *policy) int {
	return (size + vec.Lanes) * (4*(2*p.Width+len(p.continuous)) + 6*8)
}

// draw picks a batch's slots. correction, from 0 to 1, is how far its weights undo the priorities' bias.
func (b *buffer) draw(x *batch, correction float64, random *gym.Stream) {
	if b.exponent == 0 {
		for i := range x.slots {
			x.slots[i] = random.Below(len(b.entries))
		}
		return
	}
	size := float64(len(x.slots))
	for i := range x.slots {
		x.slots[i] = b.priorities.find((float64(i) + random.Float64()) / size)
		x.weights[i] = math.Pow(b.priorities.of(x.slots[i])*float64(len(b.entries))/b.priorities.total(), -correction) / size
	}
}

// fill reads the slots that were drawn.
func (b *buffer) fill(x *batch, p *policy, returns int, refund float64) {
	for i, slot := range x.slots {
		var last int
		x.rewards[i], x.discounts[i], last = b.sum(slot, returns, refund)
		x.choices[i] = b.entries[slot].choice
		before, levels, _ := b.slot(slot)
		_, _, after := b.slot(last)
		p.Load(x.before, i, before)
		p.Load(x.after, i, after)
		for k, level := range levels {
			x.levels.Row(k)[i] = level
		}
	}
	clear(x.errors)
}

// reprioritise takes a batch's errors.
func (b *buffer) reprioritise(x *batch) {
	if b.exponent == 0 {
		return
	}
	// Without a floor, a move that was once predicted exactly would never be drawn again.
	const floor = 0.01
	for i, slot := range x.slots {
		priority := math.Pow(x.errors[i]+floor, b.exponent)
		b.greatest = max(b.greatest, priority)
		b.priorities.set(slot, priority)
	}
}
