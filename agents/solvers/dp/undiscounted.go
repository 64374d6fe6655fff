package dp

import (
	"context"
	"math"
	"slices"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/printed"
)

func (p *problem) infinite(state int) error {
	return gym.Errorf(Unsolvable, "with discount 1, the value of state %s is not finite: its rewards or fees can go on for ever "+
		"without the episode ending; set a discount below 1, or max_ticks", printed.Name(p.model.States[state])).In("discount")
}

// earning has 1 for the states from which the policy in use may yet earn or pay something, and 0 for the rest.
func (e *evaluator) earning(ctx context.Context) []float64 {
	earning := filled(e.states, 1)
	if e.discount < 1 {
		return earning
	}
	for state, r := range e.equations.b {
		if math.Abs(r) <= e.equations.grain[state]*e.equations.sizes[state] {
			earning[state] = 0
		}
	}
	e.spread(ctx, earning)
	return earning
}

// finishing has 1 for the states from which the policy in use can reach an ending, or a region where nothing more is earned.
func (e *evaluator) finishing(ctx context.Context) []float64 {
	finishing, earning := e.sum(e.endings), e.earning(ctx)
	for state, chance := range finishing {
		finishing[state] = 0
		if chance > 0 || earning[state] == 0 {
			finishing[state] = 1
		}
	}
	e.spread(ctx, finishing)
	return finishing
}

// spread makes reached 1 in every state from which the policy in use can get to one where it is.
func (e *evaluator) spread(ctx context.Context, reached []float64) {
	next := make([]float64, e.states)
	for grew := true; grew && e.mayGrow(reached) && ctx.Err() == nil; {
		e.advance(next, reached)
		grew = false
		for state, x := range next {
			if x > 0 && reached[state] == 0 {
				reached[state], grew = 1, true
			}
		}
	}
}

// mayGrow reports whether some state is reached, and one that decides is not.
func (e *evaluator) mayGrow(reached []float64) bool {
	for state, decides := range e.decides {
		if decides && reached[state] == 0 {
			return slices.Max(reached) > 0
		}
	}
	return false
}

// startFinite makes decisions whose values are finite. Policy iteration from them stays finite unless the optimum
// is not. Where a state can earn nothing for ever it does so, since no single improvement would discover that.
func (v *intervals) startFinite(ctx context.Context) error {
	guess := slices.Clone(v.values)
	v.improve(ctx, false)
	if v.shortest == 1 {
		for i, idles := range slices.Backward(v.idleChoices()) {
			if idles {
				v.decisions[i/len(v.actions)] = decision{int32(i % len(v.actions)), 1}
			}
		}
	}
	v.use(v.policy())
	finishing := v.finishing(ctx)
	for grew := true; grew && slices.Contains(finishing, 0); {
		grew = false
		v.sweep(ctx, v.endings, slices.Clone(finishing), false, func(d decision, chances []float64) bool {
			for state, chance := range chances {
				if chance > 0 && finishing[state] == 0 {
					v.decisions[state], finishing[state], grew = d, 1, true
				}
			}
			return true
		})
	}
	copy(v.values, guess)
	return v.evaluate(ctx, v.values, v.policy(), exact)
}

// idleChoices marks, by state and action, the choices that earn nothing and lead only to states that have such a choice.
func (p *problem) idleChoices() []bool {
	return p.closed(0, func(state, action int) bool { return p.rewards.tick[action][state] == p.rewards.fee() })
}

// closed marks, by state and action, the allowed choices that lead only to states that have such a choice.
// It overlooks outcomes whose chance is below rare.
func (p *problem) closed(rare float64, allowed func(state, action int) bool) []bool {
	width := len(p.actions)
	marked, into := make([]bool, p.states*width), make([][]int32, p.states)
	row := func(state int) []bool { return marked[state*width:][:width] }
	var lost []int
	for state := range p.states {
		for action, m := range p.actions {
			row(state)[action] = p.decides[state] && allowed(state, action)
			for k, next := range m.successors(state) {
				if row(state)[action] && m.chance[int(m.first[state])+k] >= rare {
					into[next] = append(into[next], int32(state*width+action))
				}
			}
		}
		if !slices.Contains(row(state), true) {
			lost = append(lost, state)
		}
	}
	for i := 0; i < len(lost); i++ {
		for _, choice := range into[lost[i]] {
			if !marked[choice] {
				continue
			}
			marked[choice] = false
			if state := int(choice) / width; !slices.Contains(row(state), true) {
				lost = append(lost, state)
			}
		}
	}
	return marked
}
