package measure

import "gonum.org/v1/gonum/floats"

// believer follows a belief between looks.
type believer struct {
	*knowledge
	// belief sums to 1. next is its prediction after a control, which lacks the chance of an ending.
	belief, next []mass
	// seen is the state at the last look, and blind the ticks since.
	seen, blind int
	// lost is true if the episode has gone on where the model said that it would end.
	lost   bool
	worths []float64
}

func newBeliever(k *knowledge) *believer {
	return &believer{knowledge: k, worths: make([]float64, k.controls)}
}

func (b *believer) see(state int) {
	if state != unseen {
		b.belief = append(b.belief[:0], mass{state, 1})
		b.seen = state
		b.blind = 0
		b.lost = false
		return
	}
	b.blind++
	alive := total(b.next)
	if alive == 0 {
		b.lost = true
		return
	}
	b.belief = b.belief[:0]
	for _, m := range b.next {
		if m.weight > 1e-6*alive {
			b.belief = append(b.belief, mass{m.state, m.weight / alive})
		}
	}
}

// weigh returns each control's value on the belief, under the given values.
func (b *believer) weigh(q []float64) []float64 {
	clear(b.worths)
	for _, m := range b.belief {
		for control, value := range q[m.state*b.controls:][:b.controls] {
			b.worths[control] += m.weight * value
		}
	}
	return b.worths
}

// best is the control of most value on the belief. It breaks ties by order, so that a stretch can be foreseen.
func (b *believer) best() int { return floats.MaxIdx(b.weigh(b.q)) }

func (b *believer) predict(control int) {
	b.next = b.next[:0]
	for _, m := range b.belief {
		for _, to := range b.successors[m.state*b.controls+control] {
			b.next = addInOrder(b.next, to.state, m.weight*to.weight)
		}
	}
}

// regret is the published measuring value: what one control chosen on the prediction would lose.
func (b *believer) regret() float64 { return b.discount * (b.informed(b.next) - b.uninformed(b.next)) }

// shortSighted is the published look: it is taken when the regret reaches the fee.
// One tick's regret may never do so, so it is also taken after the longest stretch.
func (b *believer) shortSighted(longest int) bool {
	return b.regret() >= b.cost-1e-12 || b.blind+1 >= longest || b.lost
}
