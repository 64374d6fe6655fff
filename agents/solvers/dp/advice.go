package dp

import (
	"context"
	"math"
)

// Adviser is another solver, which is asked under plan and skip if a short search of strings proves nothing.
// It returns nil if it has nothing to say.
type Adviser func(ctx context.Context, q Question, budget float64) *Advice

// Advice is a bound on the start value, and good strings.
type Advice struct {
	Bound float64
	// Strings has a policy for each number of ticks left, or one for no time limit. It has the zero Choice where it knows none.
	Strings Schedule
}

const (
	// firstShare of the budget goes to strings before advice is sought. They settle most tasks sooner than beliefs do.
	firstShare = 0.3
	// adviceShare is charged beside the strings' own budget, of which a second's worth takes about half a second.
	adviceShare = 0.5
)

var noAdvice = &Advice{Bound: math.Inf(1)}

func (p *problem) seekAdvice(ctx context.Context, budget float64) *Advice {
	// Where nothing forces a look, a cap is the policy's alone, and the adviser knows only what the task allows.
	if p.adviser == nil || p.mayNeverLook && p.longest != Never || p.discount == 1 && p.horizon == Never {
		return noAdvice
	}
	if advice := p.adviser(ctx, Question{Ticks: p.horizon, Cap: p.longest}, adviceShare*budget); advice != nil {
		return advice
	}
	return noAdvice
}

// closes reports whether a value is as near the advice's bound as a search on beliefs goes: within six digits.
func (a *Advice) closes(value float64) bool { return a.Bound-value <= 1e-6*math.Abs(value) }

// adopt takes the advised strings wherever they lead to higher values than the planner's own.
func (n *planner) adopt(ctx context.Context, advice *Advice) error {
	if advice.Strings == nil {
		return nil
	}
	policy, values := make(Policy, n.states), make([]float64, n.states)
	copy(values, n.values)
	for state, choice := range advice.Strings.first() {
		if policy[state] = choice; choice.Ticks == 0 || !n.decides[state] || choice.spelt() > n.crew.deepest() {
			policy[state] = n.policy[state]
		}
	}
	if err := n.evaluate(ctx, values, policy, exact); err != nil {
		return err
	}
	// To take the better of two policies in each state is at least as good as either.
	for state, x := range values {
		if x > n.values[state]+n.slackFor(n.noise[state], x) {
			n.policy[state], n.unproved[state] = policy[state], true
			n.strings[state*len(n.actions)+int(policy[state].Controls[0])] = policy[state]
			n.depth = max(n.depth, policy[state].spelt())
		}
	}
	err := n.evaluate(ctx, n.values, n.policy, exact)
	n.noise = n.equations.noise(n.values)
	return err
}

// adoptStages is adopt for a timetable.
func (p *problem) adoptStages(ctx context.Context, known *timetable, advice *Advice) *timetable {
	if advice.Strings == nil {
		return known
	}
	offer := func(state int, left Ticks) []Choice {
		return []Choice{known.schedule[left-1][state], advice.Strings[left-1][state]}
	}
	if picked := p.crew(maxProducts/workPerSecond).pick(ctx, 1, offer); picked != nil {
		return picked
	}
	return known
}
