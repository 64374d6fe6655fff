package dp

import (
	"context"
	"math"
)

// findHeld fills in the value of holding each action for ever, unless looks are forced. It is -Inf where it is not finite.
func (p *problem) findHeld(ctx context.Context) error {
	if p.longest != Never || p.rewards.held != nil {
		return nil
	}
	held := make([][]float64, len(p.actions))
	p.endings.held = make([][]float64, len(p.actions))
	for action := range held {
		if !p.free && p.follower(action) != action {
			continue
		}
		values, err := p.withFreeLooks().evaluator().hold(ctx, int32(action))
		if err != nil {
			return err
		}
		held[action] = values
		// Holding an action for a finite value is as good as an ending.
		p.endings.held[action] = filled(p.states, 1)
		for state, x := range values {
			if math.IsInf(x, -1) {
				p.endings.held[action][state] = x
			}
		}
	}
	p.rewards.held = held
	return nil
}

func (e *evaluator) hold(ctx context.Context, action int32) ([]float64, error) {
	policy, choice := make(Policy, e.states), Choice{[]int32{action}, 1}
	for state, decides := range e.decides {
		if decides {
			policy[state] = choice
		}
	}
	endless := make([]float64, e.states)
	if e.discount == 1 {
		e.use(policy)
		for state, finishes := range e.finishing(ctx) {
			endless[state] = 1 - finishes
		}
		e.spread(ctx, endless)
	}
	for state, x := range endless {
		if x > 0 {
			policy[state] = Choice{}
		}
	}
	values := make([]float64, e.states)
	if err := e.evaluate(ctx, values, policy, exact); err != nil {
		return nil, err
	}
	for state, x := range endless {
		if x > 0 {
			values[state] = math.Inf(-1)
		}
	}
	return values, e.checkDuration(ctx)
}
