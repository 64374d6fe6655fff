package dp

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// fit makes a choice playable with so many ticks left. One that would outlast them ends without a look, if it may.
func (p *problem) fit(choice Choice, left Ticks) Choice {
	if choice.Ticks > left {
		choice = Choice{choice.Controls[:min(len(choice.Controls), int(left))], Never}
		if left >= p.longest {
			choice.Ticks = left
		}
	}
	return choice
}

// bestOf returns the best of some strings from a state, and its value. It passes over repeats, and the zero Choice.
func (s *searcher) bestOf(state int, choices ...Choice) (best Choice, worth float64) {
	worth = math.Inf(-1)
	for i := range choices {
		choices[i] = s.fit(choices[i], s.left)
		choice := choices[i]
		same := func(c Choice) bool { return c.Ticks == choice.Ticks && slices.Equal(c.Controls, choice.Controls) }
		if choice.Ticks == 0 || slices.ContainsFunc(choices[:i], same) {
			continue
		}
		if x := s.worth(state, choice); x > worth {
			best, worth = choice, x
		}
	}
	return best, worth
}

// pick makes a timetable from the best of the choices on offer. It returns nil if that takes more than a share of the budget.
func (c *crew) pick(ctx context.Context, share float64, offer func(state int, left Ticks) []Choice) *timetable {
	if !c.needStages(1) {
		return nil
	}
	t := c.newTimetable()
	stages := []stage{{values: t.first()}}
	for left := Ticks(1); left <= c.horizon; left++ {
		policy, values := make(Policy, c.states), make([]float64, c.states)
		complete := c.each(ctx, beam{stages: stages, left: left}, share, c.states, func(s *searcher, state int) {
			if c.decides[state] {
				policy[state], values[state] = s.bestOf(state, offer(state, left)...)
				values[state] -= c.rewards.startFee
			}
		})
		if !complete {
			return nil
		}
		t.add(policy, values)
		stages = append(stages, stage{values: values})
	}
	return t
}

// play returns the timetable of following given policies.
func (p *problem) play(ctx context.Context, policyWith func(left Ticks) Policy) (*timetable, error) {
	if p.horizon > p.mostStages() {
		return nil, p.horizonTooLong()
	}
	offer := func(state int, left Ticks) []Choice { return []Choice{policyWith(left)[state]} }
	t := p.crew(maxProducts/workPerSecond).pick(ctx, 1, offer)
	if t == nil {
		return nil, cmp.Or(context.Cause(ctx), p.horizonTooLong())
	}
	return t, nil
}

// searchStages improves a timetable by a search from every root, from the last tick back, and reports
// whether that proves it optimal. It returns nil if it takes more than a share of the budget.
func (c *crew) searchStages(ctx context.Context, share float64, width int, known *timetable) (t *timetable, proved bool) {
	t, proved = c.newTimetable(), true
	stages := []stage{{t.first(), make([]float64, c.states*len(c.actions))}}
	strings, found := c.oneTickStrings(), make([]finding, c.states*len(c.actions))
	for left := Ticks(1); left <= c.horizon; left++ {
		how := beam{width: width, depth: int(left), stages: stages, left: left}
		complete := c.eachRoot(ctx, how, share, func(s *searcher, root, state, action int) {
			choices := []Choice{strings[root]}
			if old := known.schedule[left-1][state]; int(old.Controls[0]) == action {
				choices = append(choices, old)
			}
			choice, worth := s.bestOf(state, choices...)
			found[root] = s.search(state, action, choice, worth, 0)
		})
		if !complete {
			return nil, false
		}
		policy, q := make(Policy, c.states), make([]float64, len(found))
		for root, f := range found {
			strings[root], q[root] = f.choice, f.value
			proved = proved && (f.bound <= f.value+c.slackFor(0, f.value) || !c.reachable()[root/len(c.actions)])
		}
		for state := range policy {
			row := q[state*len(c.actions):][:len(c.actions)]
			policy[state] = strings[state*len(c.actions)+slices.Index(row, slices.Max(row))]
		}
		t.add(policy, c.best(q))
		stages = append(stages, stage{t.first(), q})
	}
	return t, proved
}

// horizonBound returns what no policy's start value exceeds. It starts from free looks, and lowers that by searching.
func (c *crew) horizonBound(ctx context.Context, value float64) float64 {
	free := c.withFreeLooks()
	stages := []stage{{make([]float64, c.states), make([]float64, c.states*len(c.actions))}}
	for values := stages[0].values; Ticks(len(stages)) <= c.horizon; {
		q := free.oneTick(values)
		values = free.best(q)
		stages = append(stages, stage{c.best(q), q})
	}
	bound := func() float64 { return c.startValue(stages[c.horizon].values) }
	for width := 1; width <= c.widest(int(c.horizon)) && !meet(value, bound()); width *= 2 {
		strings := c.oneTickStrings()
		for left := Ticks(1); left <= c.horizon; left++ {
			q := stages[left].q
			how := beam{width: width, depth: int(left), stages: stages, left: left, boundOnly: true}
			complete := c.eachRoot(ctx, how, 1, func(s *searcher, root, state, action int) {
				q[root] = min(q[root], s.ceiling(state, action, strings[root], 0))
			})
			stages[left].values = c.best(q)
			if !complete {
				return bound()
			}
		}
	}
	return bound()
}

// planHorizon improves a timetable with free strings. It returns the best that it finds, and an upper bound on the start value.
func (c *crew) planHorizon(ctx context.Context, t *timetable, budget float64) (_ *timetable, bound float64, nearlyMeets bool) {
	if !c.needStages(4) {
		return t, math.Inf(1), false
	}
	// The best strings with no time limit are found for a fraction of the work, and serve until the end is near.
	if endless := c.endlessPolicy(ctx, 0.35); endless != nil {
		known := t
		offer := func(state int, left Ticks) []Choice { return []Choice{known.schedule[left-1][state], endless[state]} }
		if picked := c.pick(ctx, 0.85, offer); picked != nil {
			t = picked
		}
	}
	width, cost := 1, 0
	search := func(share float64) (proved bool) {
		for ; !proved && width <= c.widest(int(c.horizon)) && 3*cost/2 < c.remaining(share); width *= 2 {
			before := c.spent()
			var searched *timetable
			if searched, proved = c.searchStages(ctx, 0.85, width, t); searched == nil {
				return false
			}
			t, cost = searched, c.spent()-before
		}
		return proved
	}
	if search(firstShare) {
		return t, c.startValue(t.first()), false
	}
	advice := c.seekAdvice(ctx, budget)
	t = c.adoptStages(ctx, t, advice)
	if advice.closes(c.startValue(t.first())) {
		return t, advice.Bound, true
	}
	if search(0.85) {
		return t, c.startValue(t.first()), false
	}
	return t, min(advice.Bound, c.horizonBound(ctx, c.startValue(t.first()))), false
}

// endlessPolicy returns good strings for the same task with no time limit, or nil if it finds none.
func (c *crew) endlessPolicy(ctx context.Context, share float64) Policy {
	p := *c.problem
	p.horizon, p.discount = Never, min(p.discount, 1-0.1/float64(p.horizon))
	start, err := p.optimum(ctx, false)
	if err != nil {
		return nil
	}
	helpers := p.crew(0)
	helpers.budget = c.budget
	n := helpers.planner(start)
	err = n.climb(ctx, share)
	c.searchers[0].work += helpers.spent()
	if err != nil {
		return nil
	}
	return n.policy
}
