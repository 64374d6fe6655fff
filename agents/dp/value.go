package dp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/peekgym/peekgym/gym"
)

// Choice is what a policy does on seeing a state: a string of controls, or one control and an interval.
type Choice struct {
	Controls []int32 `json:"controls"`
	Interval *int    `json:"interval"`
}

// Value returns the exact value of each state under a policy with a choice for each.
func Value(ctx context.Context, task *gym.Task, choices []Choice) ([]float64, error) {
	p, err := newProblem(task)
	if err != nil {
		return nil, err
	}
	if len(choices) != p.states {
		return nil, gym.Errorf(gym.BadAction, "the policy covers %d states, and the task has %d", len(choices), p.states)
	}
	policy := make(Policy, p.states)
	for state, choice := range choices {
		if p.terminal[state] {
			continue
		}
		if policy[state], err = p.spell(choice); err != nil {
			return nil, gym.Errorf(gym.BadAction, "in state %s the policy %v", p.model.States[state], err)
		}
	}
	values := make([]float64, p.states)
	return values, p.evaluator().evaluate(ctx, values, policy, exact)
}

// spell returns a choice's control for every tick.
func (p *problem) spell(c Choice) ([]int32, error) {
	ticks := len(c.Controls)
	if c.Interval != nil {
		ticks = *c.Interval
	}
	switch {
	case len(c.Controls) == 0 || slices.Min(c.Controls) < 0 || int(slices.Max(c.Controls)) >= len(p.actions):
		return nil, fmt.Errorf("needs controls in 0..%d", len(p.actions)-1)
	case ticks < 1 || ticks > p.longest:
		return nil, fmt.Errorf("looks after %d ticks; the task allows 1 to %d", ticks, p.longest)
	case len(c.Controls) == 1:
		return p.interval(int(c.Controls[0]), ticks), nil
	case len(c.Controls) != ticks:
		return nil, fmt.Errorf("has %d controls for %d ticks", len(c.Controls), ticks)
	case !p.free && !slices.Equal(c.Controls, p.interval(int(c.Controls[0]), ticks)):
		return nil, errors.New("changes its control between looks, which needs sensing=plan")
	}
	return c.Controls, nil
}

// FreeLookValues returns, by state and action, the optimal values under a discount if every tick were seen for nothing.
func FreeLookValues(ctx context.Context, task *gym.Task, discount float64) ([]float64, error) {
	p, err := newProblem(task)
	if err != nil {
		return nil, err
	}
	p.discount = discount
	return p.freeLooks(ctx)
}

// BestClock returns the best policy that looks at a fixed period, and chooses one control at each look.
func BestClock(ctx context.Context, task *gym.Task) (*Clock, error) {
	p, err := newProblem(task)
	if err != nil {
		return nil, err
	}
	optimum := p.intervals(p.longest)
	if _, err := optimum.solve(ctx, math.Inf(-1)); err != nil {
		return nil, err
	}
	_, best, err := p.clocks(ctx, optimum)
	if best == nil && err == nil {
		err = gym.Errorf(Unsolvable, "no fixed period has finite values; set a discount below 1")
	}
	return best, err
}
