package modelfile

import (
	"slices"
	"strings"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

const maxRegimes = 1024

// regimesReader reads the key regimes, after the rest of the model.
type regimesReader struct {
	*reader
	names   *names
	regimes []tabular.Regime
	// starts is the row of the regimes' chances at the start. Only hasStart tells one of zeros from none.
	starts   row
	hasStart bool
	// outcomes counts those of the whole model so far.
	outcomes int
}

func (r *reader) readRegimes(n node) ([]tabular.Regime, error) {
	all, err := entries(n)
	if err != nil {
		return nil, within(err, "regimes")
	}
	if err := r.sizeRegimes(n); err != nil {
		return nil, err
	}
	var list []string
	for _, e := range all {
		if err := gym.CheckName(e.key.text()); err != nil {
			return nil, at(e.key, "regimes: %v", err)
		}
		list = append(list, strings.Clone(e.key.text()))
	}
	g := &regimesReader{reader: r, names: newNames("regime", list)}
	for _, e := range all {
		if err := g.readRegime(e); err != nil {
			return nil, err
		}
	}
	if err := g.setStarts(n); err != nil {
		return nil, within(err, "regimes: start")
	}
	for _, a := range r.base {
		if len(a.unpaid) > 0 {
			return nil, a.unpaid[0].refusal(a)
		}
	}
	return g.regimes, nil
}

// sizeRegimes asks for all but the outcomes: each regime's rows, the whole model's, and its states' names.
func (r *reader) sizeRegimes(n node) error {
	count, states, actions := n.length(), len(r.states.list), len(r.actions.list)
	if count > maxRegimes {
		return gym.Errorf(tabular.ModelTooLarge, "line %d: a model may have %d regimes, not %d", n.line, maxRegimes, count)
	}
	if err := tabular.CheckSize(count*states, actions, int(n.line)); err != nil {
		return gym.Errorf(tabular.ModelTooLarge, "%v, counted once for each regime", err)
	}
	text := 0
	for _, name := range r.states.list {
		text += len(name) + gym.LongestName
	}
	if err := r.reserve(count * (text + 8*count)); err != nil {
		return err
	}
	return tabular.Reserve(r.reserve, 2*count*states, actions, count*states*actions)
}

func (g *regimesReader) readRegime(e entry) error {
	regime := tabular.Regime{Name: g.names.list[len(g.regimes)]}
	// The regime's rows may be a copy of all the model's.
	if err := g.reserveValues(g.countOutcomes()); err != nil {
		return err
	}
	own := g.variant()
	moves, err := g.readParts(&regime, own, e.value)
	if err != nil {
		return within(err, "regime %q", regime.Name)
	}
	count := moves * own.countOutcomes()
	g.outcomes += count
	if g.outcomes > tabular.MaxValues {
		return gym.Errorf(tabular.ModelTooLarge, "line %d: a model may have %d transitions, counted once for each regime and each that may follow it",
			e.key.line, tabular.MaxValues)
	}
	regime.Row = own.outcomes()
	g.regimes = append(g.regimes, regime)
	return g.reserveValues(count)
}

// readParts returns the number of regimes that may follow this one.
func (g *regimesReader) readParts(regime *tabular.Regime, own *reader, n node) (moves int, err error) {
	parts, err := record(n, "start", "next", "actions")
	if err != nil {
		return 0, err
	}
	if start := parts["start"]; !start.isEmpty() {
		p, err := g.probability(start)
		if err != nil {
			return 0, within(err, "start")
		}
		g.starts.add(tabular.Outcome{Probability: p, Next: int32(len(g.regimes))}, start.text())
		g.hasStart = true
	}
	if err := own.replaceActions(parts["actions"]); err != nil {
		return 0, err
	}
	if g.names.absent(parts["next"]) {
		return 1, nil
	}
	next, err := g.distribution(g.names, parts["next"])
	if err != nil {
		return 0, within(err, "next")
	}
	regime.Next = make([]float64, len(g.names.list))
	for _, o := range next {
		regime.Next[o.Next] = o.Probability
	}
	return len(next), nil
}

// setStarts makes the regimes equally likely if none has a start.
func (g *regimesReader) setStarts(n node) error {
	if !g.hasStart {
		for i := range g.regimes {
			g.regimes[i].Start = 1 / float64(len(g.regimes))
		}
		return nil
	}
	starts, err := g.normalise(g.starts, n)
	for _, o := range starts {
		g.regimes[o.Next].Start = o.Probability
	}
	return err
}

func (r *reader) countOutcomes() (count int) {
	for _, row := range r.rows {
		count += max(len(row), 1)
	}
	return count
}

// variant returns a reader of the same model, in which rows can be replaced.
func (r *reader) variant() *reader {
	own := *r
	own.rows = slices.Clone(r.rows)
	own.rewards = slices.Clone(r.rewards)
	own.unavailable = slices.Clone(r.unavailable)
	return &own
}

func (r *reader) replaceActions(n node) error {
	if n.is(sequence) {
		return within(checkKeys(n), "actions")
	}
	return r.actions.each(n, func(action int, value node) error {
		base := r.base[action]
		a := &actionReader{reader: r, action: action, outside: base.outside}
		if err := a.replace(base, value); err != nil {
			return within(err, "action %.60q", r.actions.list[action])
		}
		return nil
	})
}

// replace reads what a regime changes in an action: rows of transitions, and states' rewards.
func (a *actionReader) replace(base *actionReader, n node) error {
	parts, err := record(n, "transitions", "rewards", "costs", "only")
	if err != nil {
		return err
	}
	if parts["only"].isGiven() {
		return at(parts["only"], "only: %s", sameAvailability)
	}
	pay, err := newPayoffs(parts["rewards"], parts["costs"])
	if err != nil {
		return err
	}
	for state := range a.states.list {
		i := a.place(state, a.action)
		a.rows[i] = slices.Clone(a.rows[i])
	}
	if err := a.readTransitions(parts["transitions"]); err != nil {
		return err
	}
	// New rows take the model's rewards by the next state.
	if err := a.readRewards(base.pay); err != nil {
		return err
	}
	base.unpaid = slices.DeleteFunc(base.unpaid, func(u unpaidReward) bool { return a.canMove(u.from, u.to) })
	if err := a.replaceRewards(pay); err != nil {
		return err
	}
	for state, name := range a.states.list {
		if a.isUnavailable(state) != base.isUnavailable(state) {
			return at(n, "state %.60q: a reward of -inf would forbid the action, and %s", name, sameAvailability)
		}
	}
	return nil
}

const sameAvailability = "a regime cannot change where an action is available, since that would show which regime holds"

// replaceRewards gives each state that is named its new reward, in place of all that it had.
func (a *actionReader) replaceRewards(p *payoffs) error {
	if p.typed.isEmpty() {
		return nil
	}
	var err error
	if p.typed.is(scalar) {
		for state := range a.states.list {
			a.clearRewards(state)
		}
	} else {
		err = a.states.each(p.typed, func(state int, value node) error {
			if p.typed.is(mapping) && a.isUnavailable(state) && !p.forbidsState(value) {
				return at(value, "state %.60q: the action is not available there, and %s", a.states.list[state], sameAvailability)
			}
			a.clearRewards(state)
			return nil
		})
	}
	if err != nil {
		return err
	}
	if err := a.readForbidden(p); err != nil {
		return err
	}
	return a.readRewards(p)
}

func (a *actionReader) clearRewards(state int) {
	i := a.place(state, a.action)
	a.rewards[i] = 0
	for k := range a.rows[i] {
		a.rows[i][k].Reward = 0
	}
}

func (a *actionReader) canMove(from, to int) bool {
	return slices.ContainsFunc(a.ownRow(from), func(o tabular.Outcome) bool { return int(o.Next) == to })
}

// unpaidReward is for a transition that the model's own row cannot make. Some regime's row must.
type unpaidReward struct {
	from, to int
	value    node
}

func (u unpaidReward) refusal(a *actionReader) error {
	return at(u.value, "action %.60q: the %s of state %.60q: to %.60q: that transition has a chance of 0 in every regime, so it would never be paid",
		a.actions.list[a.action], a.pay.word, a.states.list[u.from], a.states.list[u.to])
}
