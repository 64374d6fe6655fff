package dp

import "math"

const (
	// faint is the share of a row below which a tracer drops a chance.
	faint = 1e-3
	// faded is the discount below which a whole row is dropped. It would be long to trace, and hardly slows GMRES.
	faded = 0.5
)

// tracer follows a choice forward from a state, to find a row of a sketch.
type tracer struct {
	*problem
	weights   []float64
	now, next []mass
}

// row returns the discounted chances of the states at the next look. It stops early if they are too many.
func (t *tracer) row(state int, choice Choice) []mass {
	if choice.Ticks == 0 || choice.Ticks == Never || math.Pow(t.discount, float64(choice.Ticks)) < faded {
		return nil
	}
	t.now = append(t.now[:0], mass{int32(state), 1})
	for tick := 0; tick < int(choice.Ticks) && len(t.now) <= widestRow; tick++ {
		t.tick(&t.actions[choice.Control(tick)])
	}
	return t.now
}

// tick moves the present chances on, and drops the faint ones.
func (t *tracer) tick(m *matrix) {
	next, weights, total := t.next[:0], t.weights, 0.0
	for _, from := range t.now {
		chances := m.chances(int(from.state))
		for k, state := range m.successors(int(from.state)) {
			if weights[state] == 0 {
				next = append(next, mass{state: state})
			}
			weight := from.weight * chances[k]
			weights[state] += weight
			total += weight
		}
	}
	now, kept := t.now[:0], 0.0
	for _, to := range next {
		to.weight = weights[to.state]
		weights[to.state] = 0
		if to.weight > faint*total {
			now = append(now, to)
			kept += to.weight
		}
	}
	// Near discount 1 the values hang on each row's sum, so what is dropped goes to the rest.
	scale := t.discount * total / kept
	for i := range now {
		now[i].weight *= scale
	}
	t.now, t.next = now, next
}
