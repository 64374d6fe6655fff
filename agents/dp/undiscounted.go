package dp

import (
	"context"
	"math"
	"slices"

	"github.com/peekgym/peekgym/gym"
)

func (p *problem) infinite(state int) error {
	return gym.Errorf(Unsolvable, "with discount 1, the value of state %s is not finite: "+
		"its rewards or fees can go on for ever without the episode ending; set a discount below 1", p.model.States[state]).In("discount")
}

// checkFinite requires that, from every state, the policy in use can reach an ending or
// a region where nothing more is earned. It zeroes the values there, which no equation fixes.
func (e *evaluator) checkFinite(ctx context.Context, values, rewards []float64) error {
	noise := 1e-14 * largest(rewards)
	earning, safe := make([]float64, e.states), make([]float64, e.states)
	e.apply(safe, earning, payoff{of: func(m *matrix) []float64 { return m.ends }})
	for state, r := range rewards {
		if math.Abs(r) > noise {
			earning[state] = 1
		}
	}
	e.spread(ctx, earning)
	for state := range safe {
		if earning[state] == 0 {
			safe[state], values[state], rewards[state] = 1, 0, 0
		}
	}
	e.spread(ctx, safe)
	if state := slices.Index(safe, 0); state >= 0 && ctx.Err() == nil {
		return e.infinite(state)
	}
	return context.Cause(ctx)
}

// spread makes reached positive in every state from which the policy can get to one where it is.
func (e *evaluator) spread(ctx context.Context, reached []float64) {
	next := make([]float64, e.states)
	for grew := true; grew && ctx.Err() == nil; {
		e.apply(next, reached, payoff{})
		grew = false
		for state, x := range next {
			if x > 0 && reached[state] == 0 {
				reached[state], grew = 1, true
			}
		}
	}
}

type choice struct{ state, action int32 }

// finiteControls returns controls whose values are finite when each is followed by a look.
// Policy iteration from them stays finite unless the optimum is not. Where a state can
// earn nothing for ever they do so, since no single improvement would discover that.
func (p *problem) finiteControls() ([]int32, error) {
	into := make([][]choice, p.states)
	for action := range p.actions {
		for state := range p.states {
			for _, next := range p.actions[action].successors(state) {
				into[next] = append(into[next], choice{int32(state), int32(action)})
			}
		}
	}
	controls, settled := slices.Repeat([]int32{-1}, p.states), []int32{}
	settle := func(c choice) {
		if controls[c.state] < 0 {
			controls[c.state], settled = c.action, append(settled, c.state)
		}
	}
	for i, idles := range p.idleChoices(into) {
		if idles {
			settle(choice{int32(i / len(p.actions)), int32(i % len(p.actions))})
		}
	}
	for action, m := range p.actions {
		for state, chance := range m.ends {
			if chance > 0 {
				settle(choice{int32(state), int32(action)})
			}
		}
	}
	for i := 0; i < len(settled); i++ {
		for _, c := range into[settled[i]] {
			settle(c)
		}
	}
	if state := slices.Index(controls, -1); state >= 0 {
		return nil, p.infinite(state)
	}
	return controls, nil
}

// idleChoices marks, by state and action, the choices that earn nothing and lead only to states that have such a choice.
func (p *problem) idleChoices(into [][]choice) []bool {
	width := len(p.actions)
	idles := make([]bool, p.states*width)
	var lost []int32
	for state := range p.states {
		row := idles[state*width:][:width]
		for action, m := range p.actions {
			row[action] = m.reward[state] == p.startFee+p.lookFee
		}
		if !slices.Contains(row, true) {
			lost = append(lost, int32(state))
		}
	}
	for i := 0; i < len(lost); i++ {
		for _, c := range into[lost[i]] {
			if row := idles[int(c.state)*width:][:width]; row[c.action] {
				if row[c.action] = false; !slices.Contains(row, true) {
					lost = append(lost, c.state)
				}
			}
		}
	}
	return idles
}
