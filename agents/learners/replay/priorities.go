package replay

import "github.com/peekgym/peekgym/internal/memory"

// priorities is a binary tree of sums: node i has children 2i and 2i+1, and the second half are the leaves.
type priorities []float64

func newPriorities(slots int) priorities { return memory.Make[float64](2 * slots) }

func (p priorities) total() float64 { return p[1] }

func (p priorities) of(slot int) float64 { return p[len(p)/2+slot] }

// set adds each sum up afresh, so that rounding does not build up.
func (p priorities) set(slot int, priority float64) {
	node := len(p)/2 + slot
	p[node] = priority
	for node /= 2; node > 0; node /= 2 {
		p[node] = p[2*node] + p[2*node+1]
	}
}

// find lays the priorities end to end, and returns the slot at a share of the way along. It is never one without priority.
func (p priorities) find(share float64) (slot int) {
	node, left := 1, share*p.total()
	for node < len(p)/2 {
		node *= 2
		if left >= p[node] && p[node+1] > 0 {
			left -= p[node]
			node++
		}
	}
	return node - len(p)/2
}
