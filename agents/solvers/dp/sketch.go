package dp

import (
	"context"
	"slices"
)

const (
	// widestRow is the most states that a row of a sketch may have, and mostFill the mean of its factors' rows.
	widestRow, mostFill = 96, 128
	// faint is the share of a row below which a sketch drops a chance.
	faint = 1e-3
	// cheapTicks is how many ticks for each state are drawn without waiting for GMRES to prove slow.
	cheapTicks = 2
)

// sketch is a policy's transition matrix without its faint chances, and the factors of that. Where states mix slowly,
// GMRES needs thousands of products; but there rows stay narrow, so a sketch is cheap and makes a good preconditioner.
type sketch struct {
	*problem
	factors *factors
	// inverse roughly solves the equations of the policy that was last drawn. It may be nil.
	inverse func(dst, b []float64)
	// rows are those of the choices in drawn. Few change from one policy to the next.
	drawn    Policy
	rows     [][]mass
	prepared bool

	weights   []float64
	now, next []mass
}

// update makes the inverse that of a policy, and reports whether its rows and factors fit.
func (s *sketch) update(ctx context.Context, policy Policy) bool {
	if !s.prepared {
		s.prepare()
	}
	s.inverse = nil
	if s.factors == nil || !s.draw(ctx, policy) || !s.factors.decompose(ctx, s.rows, s.hasRoom) {
		return false
	}
	s.inverse = s.factors.solve
	return true
}

// prepare leaves the factors nil if the model is not like a band.
func (s *sketch) prepare() {
	s.prepared = true
	links := 0
	for _, m := range s.actions {
		links += 2 * len(m.next)
	}
	if links > 2*widestRow*s.states*len(s.actions) || !s.need("neighbours", 16*links+64*s.states) {
		return
	}
	if order := s.bandOrder(); order != nil {
		s.factors = newFactors(order)
		s.drawn = make(Policy, s.states)
		s.rows = make([][]mass, s.states)
		s.weights = make([]float64, s.states)
	}
}

func (s *sketch) has(state int, choice Choice) bool {
	return choice.Ticks == s.drawn[state].Ticks && slices.Equal(choice.Controls, s.drawn[state].Controls)
}

// cheapToUpdate reports whether a sketch is in use, and drawing a policy would take less than the steps of GMRES that it saves.
func (s *sketch) cheapToUpdate(policy Policy) bool {
	if s.inverse == nil {
		return false
	}
	ticks := 0
	for state, choice := range policy {
		if !s.has(state, choice) {
			ticks += choice.spelt()
		}
	}
	return ticks > 0 && ticks <= cheapTicks*s.states
}

// draw brings the rows up to date, and reports whether they fit.
func (s *sketch) draw(ctx context.Context, policy Policy) bool {
	held := 0
	for state, choice := range policy {
		if !s.has(state, choice) {
			row := s.row(state, choice)
			if len(row) > widestRow || ctx.Err() != nil {
				return false
			}
			s.rows[state] = append(s.rows[state][:0], row...)
			s.drawn[state] = choice
		}
		held += 160 + 16*cap(s.rows[state])
		if state%256 == 0 && !s.need("sketches", 3*held) {
			return false
		}
	}
	return true
}

func (s *sketch) hasRoom(entries int) bool {
	return entries <= mostFill*s.states && s.need("factors", 4*12*entries)
}

// row returns the discounted chances of the states at the next look. It stops early if they are too many.
func (s *sketch) row(state int, choice Choice) []mass {
	if choice.Ticks == 0 || choice.Ticks == Never {
		return nil
	}
	s.now = append(s.now[:0], mass{int32(state), 1})
	for tick := 0; tick < int(choice.Ticks) && len(s.now) <= widestRow; tick++ {
		s.tick(&s.actions[choice.Control(tick)])
	}
	return s.now
}

// tick moves the present chances on, and drops the faint ones.
func (s *sketch) tick(m *matrix) {
	next, weights, total := s.next[:0], s.weights, 0.0
	for _, from := range s.now {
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
	now, kept := s.now[:0], 0.0
	for _, to := range next {
		to.weight = weights[to.state]
		weights[to.state] = 0
		if to.weight > faint*total {
			now = append(now, to)
			kept += to.weight
		}
	}
	// Near discount 1 the values hang on each row's sum, so what is dropped goes to the rest.
	scale := s.discount * total / kept
	for i := range now {
		now[i].weight *= scale
	}
	s.now, s.next = now, next
}
