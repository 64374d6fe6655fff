package wire

import (
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/vec"
)

// rows are actions or observations in a message. The engine's values are float32.
// A Box's are the message's own memory; a discrete space travels as Gymnasium's int64.
type rows struct {
	values []float32
	whole  []int64
}

func newRows(memory []byte, space gym.Space, count int) rows {
	if space.Continuous() {
		return rows{values: vec.View[float32](memory)[:count]}
	}
	return rows{make([]float32, count), vec.View[int64](memory)[:count]}
}

func (r rows) widen() { vec.Widen(r.whole, r.values) }

func (r rows) narrow() { vec.Narrow(r.values, r.whole) }

// Actions is a binary step request and the engine's actions, in the same memory where they can be.
type Actions struct {
	Memory []byte
	rows
}

// ActionsSize is the length of an environment's binary step request.
func ActionsSize(spec gym.Spec) int {
	_, size := rowsColumn("", spec.Action, spec.Lanes, 0)
	return HeaderSize + size
}

func orNew(memory []byte, size int) []byte {
	if memory == nil {
		return vec.Aligned(size)
	}
	return memory[:size]
}

// NewActions makes an environment's step request in the given memory, or in its own if that is nil.
func NewActions(spec gym.Spec, memory []byte) *Actions {
	memory = orNew(memory, ActionsSize(spec))
	return &Actions{memory, newRows(memory[HeaderSize:], spec.Action, spec.Lanes*spec.Action.Width())}
}

// Values are the actions as the engine takes them.
func (a *Actions) Values() []float32 { return a.values }

// Unpack updates Values from a request that was read into Memory.
func (a *Actions) Unpack() { a.narrow() }

// Pack returns the request for the given actions, with room for its header.
func (a *Actions) Pack(actions []float32) []byte {
	copy(a.values, actions)
	a.widen()
	for i, x := range a.whole {
		if float32(x) != actions[i] {
			a.whole[i] = int64(gym.NotWhole)
		}
	}
	return a.Memory
}
