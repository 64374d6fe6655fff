package tabular

import (
	"math"
	"math/bits"
	"sort"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/vec"
)

// slot is an entry of Walker's alias table, which samples a row of any length
// without a search: pick a slot evenly, then its own outcome or its alias.
type slot struct {
	// keep is the chance of the slot's own outcome, out of 2⁶⁴.
	keep  uint64
	alias uint32
}

func (m *Model) prepareSampling() {
	m.slots = make([]slot, len(m.outcomes))
	var mass []float64
	var light, heavy []uint32
	for row, first := range m.offsets[:len(m.offsets)-1] {
		outcomes := m.outcomes[first:m.offsets[row+1]]
		mass, light, heavy = mass[:0], light[:0], heavy[:0]
		for i, o := range outcomes {
			m.slots[int(first)+i] = slot{math.MaxUint64, first + uint32(i)}
			mass = append(mass, o.Probability*float64(len(outcomes)))
			if mass[i] < 1 {
				light = append(light, uint32(i))
			} else {
				heavy = append(heavy, uint32(i))
			}
		}
		for len(light) > 0 && len(heavy) > 0 {
			l, h := light[len(light)-1], heavy[len(heavy)-1]
			light = light[:len(light)-1]
			m.slots[first+l] = slot{uint64(mass[l] * 0x1p64), first + h}
			mass[h] -= 1 - mass[l]
			if mass[h] < 1 {
				heavy = heavy[:len(heavy)-1]
				light = append(light, h)
			}
		}
	}
	sum := 0.0
	for _, p := range m.Starts {
		sum += p
		m.startBelow = append(m.startBelow, sum)
	}
}

// Start implements gym.Dynamics.
func (m *Model) Start(state []float64, random *gym.Generator) {
	m.Prepare()
	u := random.Uniform(0, m.startBelow[len(m.startBelow)-1])
	state[0] = float64(sort.Search(len(m.startBelow)-1, func(s int) bool { return u < m.startBelow[s] }))
}

// Tick implements gym.Dynamics.
func (m *Model) Tick(b *gym.Block) { m.advance(b.State[0], b) }

// advance ticks a block whose states are in the given column.
func (m *Model) advance(state []float64, b *gym.Block) {
	m.Prepare()
	n := len(state)
	action := b.Control[0][:n]
	noise := b.Noise[:n]
	reward := b.Reward[:n]
	terminated := b.Terminated[:n]
	// Three short loops keep their values in registers, where one long one does not.
	draws := vec.View[uint64](vec.Bytes(b.Scratch[0]))[:n]
	picks := vec.View[uint64](vec.Bytes(b.Scratch[1]))[:n]
	for i := range draws {
		draws[i] = noise[i].Uint64()
	}
	actions := len(m.Actions)
	offsets, slots, outcomes := m.offsets, m.slots, m.outcomes
	for i, s := range state {
		row := offsets[int(s)*actions+int(action[i]):][:2]
		pick, rest := bits.Mul64(draws[i], uint64(row[1]-row[0]))
		own := uint64(row[0]) + pick
		// Arithmetic, not a branch, which chance would defeat.
		_, keeps := bits.Sub64(rest, slots[own].keep, 0)
		alias := uint64(slots[own].alias)
		picks[i] = alias ^ (own^alias)&-keeps
	}
	for i, pick := range picks {
		o := &outcomes[pick]
		state[i] = float64(o.Next)
		reward[i] = o.Reward
		terminated[i] = o.Ends
	}
}
