package dp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/printed"
)

// UnmarshalJSON reads controls and an interval, as a [Decision] has them. With no interval, the look follows the last control.
func (c *Choice) UnmarshalJSON(text []byte) error {
	var fields struct {
		Controls []int32
		Interval json.RawMessage
	}
	if err := json.Unmarshal(text, &fields); err != nil {
		return err
	}
	c.Controls, c.Ticks = fields.Controls, Ticks(len(fields.Controls))
	switch string(fields.Interval) {
	case "":
	case "null":
		c.Ticks = Never
	default:
		if json.Unmarshal(fields.Interval, &c.Ticks) != nil {
			return gym.Errorf(gym.BadAction, "an interval must be a whole number of ticks, not %.40s", fields.Interval)
		}
	}
	return nil
}

// Valuation is what a policy is worth.
type Valuation struct {
	Objective  string  `json:"objective"`
	StartValue float64 `json:"start_value"`
	Values     []Worth `json:"values"`
}

// Value returns a policy's exact values, for the objective that [Solve] would choose if this were the only policy.
// A choice of one control is followed by the idle action, as under interval, unless it never looks again under plan or skip.
func Value(ctx context.Context, task *gym.Task, choices []Choice) (*Valuation, error) {
	return ValueFor(ctx, task, choices, "auto")
}

// ValueFor is [Value] for a given objective, which may be auto or empty.
func ValueFor(ctx context.Context, task *gym.Task, choices []Choice, objective string) (*Valuation, error) {
	if !isAuto(objective) && !slices.Contains([]string{Horizon, Discounted, Total, Average}, objective) {
		return nil, gym.Errorf(gym.BadOption, "the objective must be auto, horizon, discounted, total or average, not %.40q", objective).In("objective")
	}
	p, err := newProblem(task)
	if err != nil {
		return nil, err
	}
	ctx, stop := p.metered(ctx)
	defer stop(nil)
	if len(choices) != p.states {
		return nil, gym.Errorf(gym.BadAction, "the policy covers %d states, and the task has %d", len(choices), p.states)
	}
	values, objective, err := ask(p, task, Settings{Objective: objective}, func(objective string) ([]float64, error) {
		policy, err := p.spellAll(choices)
		if err := cmp.Or(context.Cause(ctx), err); err != nil {
			return nil, err
		}
		switch {
		case objective == Average:
			return p.averageValues(ctx, policy)
		case p.horizon != Never:
			return p.horizonValues(ctx, policy)
		}
		return p.endlessValues(ctx, policy)
	})
	if err != nil {
		return nil, err
	}
	valuation := &Valuation{Objective: objective, StartValue: p.startValue(values)}
	for _, x := range p.shown(values) {
		valuation.Values = append(valuation.Values, Worth(x))
	}
	return valuation, nil
}

func (p *problem) horizonValues(ctx context.Context, policy Policy) ([]float64, error) {
	if p.limitIsFar() {
		endless := p.limited(Never)
		values, err := endless.endlessValues(ctx, policy)
		if err == nil && endless.doneInTime(ctx, policy) {
			return values, nil
		}
	}
	t, err := p.play(ctx, func(Ticks) Policy { return policy })
	if err != nil {
		return nil, err
	}
	return t.first(), p.checkTimetable(ctx, t)
}

func (p *problem) endlessValues(ctx context.Context, policy Policy) ([]float64, error) {
	if slices.ContainsFunc(policy, func(c Choice) bool { return c.Ticks == Never }) {
		if err := p.findHeld(ctx); err != nil {
			return nil, err
		}
	}
	e, values := p.evaluator(), make([]float64, p.states)
	e.use(policy)
	if state := slices.Index(e.equations.b, math.Inf(-1)); state >= 0 {
		return nil, p.infinite(state)
	}
	if err := e.evaluate(ctx, values, policy, exact); err != nil {
		return nil, err
	}
	_, err := e.check(ctx, values, make([]float64, p.states))
	return values, err
}

func (p *problem) spellAll(choices []Choice) (policy Policy, err error) {
	policy = make(Policy, p.states)
	for state, choice := range choices {
		if !p.decides[state] {
			continue
		}
		if policy[state], err = p.spell(choice); err != nil {
			code := gym.BadAction
			if len(choice.Controls) == 0 && !p.reachable()[state] {
				code = Unsolvable // The state can be left out.
			}
			return nil, gym.Errorf(code, "in state %s the policy %v", printed.Name(p.model.States[state]), err)
		}
	}
	return policy, nil
}

// spell checks a choice, and writes out the action that follows a single control.
func (p *problem) spell(c Choice) (Choice, error) {
	if len(c.Controls) == 0 || slices.Min(c.Controls) < 0 || int(slices.Max(c.Controls)) >= len(p.actions) {
		return c, fmt.Errorf("needs controls in 0..%d", len(p.actions)-1)
	}
	follower := int32(p.follower(int(c.Controls[0])))
	switch {
	case c.Ticks == Never && p.longest != Never && p.longest <= p.horizon:
		return c, fmt.Errorf("never looks again; the task allows 1 to %d ticks between looks", p.longest)
	case c.Ticks < 1 || c.Ticks > p.limit() && c.Ticks != Never:
		return c, fmt.Errorf("looks after %d ticks; the task allows 1 to %d", c.Ticks, p.limit())
	case !p.free && slices.ContainsFunc(c.Controls[1:], func(control int32) bool { return control != follower }):
		return c, errors.New("changes its control between looks, which needs sensing=plan")
	case len(c.Controls) == 1 && (c.Ticks != Never || !p.free):
		return Choice{[]int32{c.Controls[0], follower}, c.Ticks}, nil
	case c.Ticks != Never && len(c.Controls) != int(c.Ticks):
		return c, fmt.Errorf("has %d controls for %d ticks", len(c.Controls), c.Ticks)
	}
	return c, nil
}
