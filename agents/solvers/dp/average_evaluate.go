package dp

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/peekgym/peekgym/gym"
)

// The terms of a value as the discount nears 1 (Puterman, section 8.2). Each breaks the ties of those before it.
// The gain is the reward a tick in the long run, and the bias is what is earned beyond that in all.
// The third term shows which of two decisions that tie on both leads to a better bias.
const gain, bias, third = 0, 1, 2

// terms holds, for each state, the first few of those.
type terms [][]float64

func (p *problem) terms(count int) terms {
	t := make(terms, count)
	for term := range t {
		t[term] = make([]float64, p.states)
	}
	return t
}

func (t terms) clone() terms {
	copied := make(terms, len(t))
	for term := range t {
		copied[term] = slices.Clone(t[term])
	}
	return copied
}

// backupTerms sets dst to the terms of an action's tick, less a fee, and of what comes after.
func (l *longRun) backupTerms(dst terms, action int, fee float64, after terms) {
	l.products.quickBackup(dst[gain], payoff{}, action, 0, after[gain])
	l.products.quickBackup(dst[bias], l.rewards, action, fee, after[bias])
	l.spend(float64(len(dst) * len(l.actions[action].next)))
	floats.Sub(dst[bias], dst[gain])
	if len(dst) > third {
		l.products.quickBackup(dst[third], payoff{}, action, 0, after[third])
		floats.Sub(dst[third], dst[bias])
	}
}

// longRun is a problem whose objective is the average.
type longRun struct {
	*problem
	// held has the terms of holding each follower for ever, unless looks are forced.
	held []terms
	// tooWide is set once a policy's matrix could not be eliminated. Later policies are much the same.
	tooWide bool
	*effort
}

// effort is what all the solvers of one average share.
type effort struct {
	// products multiplies by the model's matrices, and work counts about the operations so far.
	products *evaluator
	work     float64
	// affordable is the longest interval to try, unless a cap was given.
	affordable Ticks
}

func (e *effort) spend(work float64) { e.work += work }

func (l *longRun) limit() Ticks { return min(l.problem.limit(), l.affordable) }

func impreciseAverage() error {
	return gym.Errorf(Unsolvable, "floating point cannot give this average to six digits: the model takes too long to settle, "+
		"or far larger rewards cancel; set a discount below 1, or max_ticks").In("discount")
}

func (p *problem) longRun(ctx context.Context) (*longRun, error) {
	own := *p
	l := &longRun{problem: &own, effort: &effort{products: own.evaluator(), affordable: Never}}
	if !p.need("terms", 8*p.states*(80+6*len(p.actions))) {
		return nil, context.Cause(ctx)
	}
	l.rewards.held = nil
	if p.longest != Never {
		return l, nil
	}
	l.held, l.rewards.held = make([]terms, len(p.actions)), make([][]float64, len(p.actions))
	for action := range p.actions {
		if p.follower(action) != action {
			continue
		}
		free := &longRun{problem: p.withFreeLooks(), effort: l.effort}
		a, err := free.appraise(ctx, p.holdingPolicy(action), nil)
		if err == nil {
			err = a.findThird(ctx)
		}
		if err == nil {
			err = a.checkSettling(ctx)
		}
		if err != nil {
			return nil, err
		}
		l.held[action], l.rewards.held[action] = a.terms, a.terms[bias]
	}
	return l, nil
}

// appraisal is the terms of one policy.
type appraisal struct {
	*longRun
	evaluator *evaluator
	chain     *chain
	terms     terms
	// rates and anchors are the chain's. level is true if every state has the same gain for a plain reason.
	rates   []float64
	anchors []int
	level   bool
}

// appraise finds the gain and bias of a policy whose choices are a control and its follower. The guess may be nil.
func (l *longRun) appraise(ctx context.Context, policy Policy, guess terms) (*appraisal, error) {
	a, err := l.appraiseGain(ctx, policy, guess)
	if err != nil {
		return nil, err
	}
	equations := a.evaluator.equations
	b, sizes := slices.Clone(equations.b), slices.Clone(equations.sizes)
	for state, choice := range policy {
		due := float64(choice.spelt()) * a.terms[gain][state]
		b[state] -= due
		sizes[state] += math.Abs(due)
	}
	if err := a.solveClasses(ctx, a.terms[bias], b, sizes); err != nil {
		return nil, err
	}
	// That leaves a constant free in each class. Only one lets the third term's equations have a solution.
	a.shift(a.terms[bias], a.thirdPayoffs(ctx), 1)
	return a, a.solveWhere(ctx, a.isTransient, a.terms[bias], b, sizes)
}

// appraiseGain finds only the gain.
func (l *longRun) appraiseGain(ctx context.Context, policy Policy, guess terms) (a *appraisal, err error) {
	a = &appraisal{longRun: l, evaluator: l.evaluatorWith(l.products.layouts), chain: l.chain(policy), terms: l.terms(2)}
	if guess != nil {
		a.terms = guess[:2].clone()
	}
	a.evaluator.use(policy)
	a.chain.tooWide, a.chain.spend = l.tooWide, l.spend
	if err := a.chain.classify(ctx, filled(l.states, 1)); err != nil {
		return nil, err
	}
	if a.rates, a.anchors, err = a.chain.rates(ctx); err != nil {
		return nil, err
	}
	gains, sizes := a.mean(a.evaluator.equations.b), a.mean(a.evaluator.equations.sizes)
	for class, x := range gains {
		if math.Abs(x) <= 10*rounding*sizes[class] {
			gains[class] = 0
		}
	}
	// Every state's gain is a mean of those of the places where the policy may end up.
	outcomes := slices.Concat(gains, a.exitGains())
	a.level = slices.Min(outcomes) == slices.Max(outcomes)
	for state, class := range a.chain.class {
		switch {
		case !l.decides[state]:
			a.terms[gain][state] = 0
		case class >= 0:
			a.terms[gain][state] = gains[class]
		case a.level:
			a.terms[gain][state] = outcomes[0]
		}
	}
	if a.level {
		return a, nil
	}
	exits := payoff{held: make([][]float64, len(l.held))}
	for action, held := range l.held {
		if held != nil {
			exits.held[action] = held[gain]
		}
	}
	return a, a.solveWhere(ctx, a.isTransient, a.terms[gain], a.evaluator.sum(exits), a.evaluator.sum(exits.sizes()))
}

// exitGains returns the least and the greatest gain of each way in which the policy may stop looking.
func (a *appraisal) exitGains() (gains []float64) {
	used := make([]bool, len(a.actions))
	for _, l := range a.chain.legs {
		used[l.action] = true
		if l.then == thenHold {
			held := a.held[l.action][gain]
			gains = append(gains, slices.Min(held), slices.Max(held))
		}
	}
	for action, chances := range a.endings.tick {
		if used[action] && slices.Max(chances) > 0 {
			return append(gains, 0)
		}
	}
	if len(gains) == 0 && a.chain.classes == 0 {
		return []float64{0}
	}
	return gains
}

func (a *appraisal) isTransient(state int) bool { return a.decides[state] && !a.chain.recurs(state) }

// mean returns, for each class, what some amount for each decision comes to a tick.
func (a *appraisal) mean(amounts []float64) []float64 {
	return a.chain.byClass(func(state int) float64 { return a.rates[state] * amounts[state] })
}

// shift adds to x, in each class, a factor times the mean of some amounts.
func (a *appraisal) shift(x, amounts []float64, factor float64) {
	means := a.mean(amounts)
	for state, class := range a.chain.class {
		if class >= 0 {
			x[state] += factor * means[class]
		}
	}
}

// solveClasses solves x = b + A·x in the closed classes, with 0 at their anchors.
func (a *appraisal) solveClasses(ctx context.Context, x, b, sizes []float64) error {
	before := slices.Clone(x)
	for state, class := range a.chain.class {
		if class >= 0 {
			x[state] -= before[a.anchors[class]]
		}
	}
	unknown := func(state int) bool { return a.chain.recurs(state) && a.anchors[a.chain.class[state]] != state }
	return a.solveWhere(ctx, unknown, x, b, sizes)
}

// solveWhere solves x = b + A·x in some states, and leaves the others as they are.
func (a *appraisal) solveWhere(ctx context.Context, unknown func(state int) bool, x, b, sizes []float64) error {
	mask, known, solved := make([]float64, a.states), slices.Clone(x), make([]float64, a.states)
	for state := range mask {
		if unknown(state) {
			mask[state], known[state], solved[state] = 1, 0, x[state]
		}
	}
	if slices.Max(mask) == 0 {
		return nil
	}
	apply := func(dst, x []float64) {
		a.evaluator.advance(dst, x)
		floats.Mul(dst, mask)
		a.spend(float64(len(a.chain.legs) * a.states))
	}
	with := func(amounts, known []float64) []float64 {
		sums := make([]float64, a.states)
		a.evaluator.advance(sums, known)
		floats.Add(sums, amounts)
		floats.Mul(sums, mask)
		return sums
	}
	equations := system{
		apply: apply, b: with(b, known), sizes: with(sizes, magnitudes(known)),
		grain: a.evaluator.equations.grain, floor: rounding * a.smallest / 100,
	}
	err := a.chain.solve(ctx, equations, equationsOf{unknown: unknown, discount: 1}, solved)
	a.tooWide = a.chain.tooWide
	floats.AddTo(x, known, solved)
	return err
}

// own backs some terms up through each state's own decision. They leave out the start fee.
func (a *appraisal) own(ctx context.Context, after terms) terms {
	users, reach := map[decision][]int{}, Ticks(1)
	for state, choice := range a.chain.policy {
		if choice.Ticks == 0 {
			continue
		}
		d := decision{choice.Controls[0], choice.Ticks}
		users[d] = append(users[d], state)
		if d.ticks != Never {
			reach = max(reach, d.ticks)
		}
	}
	backed := a.problem.terms(len(after))
	s := itinerary{shortest: 1, reach: reach, wants: func(d decision) bool { return users[d] != nil }}
	a.sweepTerms(ctx, after, s, func(d decision, q terms) {
		for _, state := range users[d] {
			for term := range q {
				backed[term][state] = q[term][state]
			}
		}
	})
	return backed
}

// thirdPayoffs returns what each state's decision adds to the third term.
func (a *appraisal) thirdPayoffs(ctx context.Context) []float64 {
	payoffs := a.own(ctx, terms{a.terms[gain], a.terms[bias], make([]float64, a.states)})[third]
	// The first tick's bias has the start fee, and so the third term has it too.
	floats.AddConst(a.rewards.startFee, payoffs)
	return payoffs
}

// findThird adds the third term.
func (a *appraisal) findThird(ctx context.Context) error {
	a.terms = terms{a.terms[gain], a.terms[bias], make([]float64, a.states)}
	b := a.thirdPayoffs(ctx)
	sizes := magnitudes(b)
	if err := a.solveClasses(ctx, a.terms[third], b, sizes); err != nil {
		return err
	}
	// Any constant serves that is the same whenever the class is.
	weighted := make([]float64, a.states)
	for state, choice := range a.chain.policy {
		weighted[state] = a.terms[third][state] * float64(choice.spelt())
	}
	a.shift(a.terms[third], weighted, -1)
	return a.solveWhere(ctx, a.isTransient, a.terms[third], b, sizes)
}

// checkSettling refuses gains that depend on where the chain ends up, if it takes so long that rounding might decide that.
func (a *appraisal) checkSettling(ctx context.Context) error {
	if a.level {
		return nil
	}
	return a.checkTransients(ctx)
}

// checkTransients refuses a policy that makes too many decisions before it comes to a closed class.
func (a *appraisal) checkTransients(ctx context.Context) error {
	decisions, ones := make([]float64, a.states), filled(a.states, 1)
	if err := a.solveWhere(ctx, a.isTransient, decisions, ones, ones); err != nil {
		return err
	}
	if !(slices.Max(magnitudes(decisions))*rounding <= accuracy) {
		return impreciseAverage()
	}
	return nil
}

// smallestInUse is the size against which a gain near 0 is judged. A tiny reward that the policy never earns must not set it.
func (a *appraisal) smallestInUse() float64 {
	least, used := math.Inf(1), make([]bool, len(a.actions))
	note := func(x float64) {
		if x != 0 {
			least = min(least, math.Abs(x))
		}
	}
	note(a.rewards.fee())
	for state, choice := range a.chain.policy {
		if choice.Ticks != 0 && a.reachable()[state] {
			note(a.rewards.tick[choice.Controls[0]][state])
		}
	}
	for _, l := range a.chain.legs {
		// A leg that follows another is played blind, in whatever state.
		if l.then >= 0 {
			used[a.chain.legs[l.then].action] = true
		}
	}
	for action, rewards := range a.rewards.tick {
		for state, x := range rewards {
			if used[action] && a.reachable()[state] {
				note(x)
			}
		}
	}
	if least == math.Inf(1) {
		return a.smallest
	}
	return least
}

// checkCancelling refuses a gain from the start that is what is left of far larger rewards and fees.
func (a *appraisal) checkCancelling() error {
	sizes, least := magnitudes(a.terms[gain]), a.smallestInUse()
	means := a.mean(a.evaluator.equations.sizes)
	for state, class := range a.chain.class {
		if class >= 0 && a.reachable()[state] && a.checkDoubt(max(sizes[state], least), 10*rounding*means[class]) != nil {
			return impreciseAverage()
		}
	}
	next := make([]float64, a.states)
	a.evaluator.advance(next, sizes)
	if a.checkDoubt(max(math.Abs(a.startValue(a.terms[gain])), least), rounding*(a.startValue(sizes)+a.startValue(next))) != nil {
		return impreciseAverage()
	}
	return nil
}
