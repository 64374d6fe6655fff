package modelfile

import (
	"math"
	"slices"

	"github.com/peekgym/peekgym/gym/tabular"
)

// payoffs is an action's rewards or its costs: one number, or for each state a number or a row by the next state.
type payoffs struct {
	typed node
	// word is "reward" or "cost", and sign turns one into a reward.
	word string
	sign float64
	// servesRegimes means that the regimes' rows take these too.
	servesRegimes bool
}

// stateRow is the rewards of the transitions from one state.
type stateRow struct {
	state int
	typed node
}

func newPayoffs(rewards, costs node) (*payoffs, error) {
	if costs.isEmpty() {
		return &payoffs{typed: rewards, word: "reward", sign: 1}, nil
	}
	if !rewards.isEmpty() {
		return nil, at(costs, "it has both rewards and costs: give one of them, as a cost is a reward with its sign turned")
	}
	return &payoffs{typed: costs, word: "cost", sign: -1}, nil
}

// isForbidding recognises a reward of -inf, or a cost of +inf.
func (p *payoffs) isForbidding(value node) bool { return infinity(value.text()) == -p.sign }

// forbidsState recognises such a reward, or a matrix's row that has nothing else.
func (p *payoffs) forbidsState(value node) bool {
	if !value.is(sequence) {
		return p.isForbidding(value)
	}
	for item := range value.items() {
		if !p.isForbidding(item) {
			return false
		}
	}
	return value.length() > 0
}

func (p *payoffs) forbidsAnyState() bool {
	for item := range p.typed.items() {
		if p.forbidsState(item) {
			return true
		}
	}
	return false
}

// reward reads one reward or cost as a reward, which may be -inf.
func (r *reader) reward(p *payoffs, value node) (float64, error) {
	if p.isForbidding(value) {
		return math.Inf(-1), nil
	}
	x, err := r.number(value)
	if x == 0 {
		// Not -0, which would be printed so.
		return 0, err
	}
	return p.sign * x, err
}

// isPaid reports whether a reward would change a return.
func isPaid(reward float64) bool { return reward != 0 && !math.IsInf(reward, -1) }

func (a *actionReader) readRewards(p *payoffs) error {
	if p.typed.isEmpty() {
		return nil
	}
	if p.typed.is(scalar) {
		reward, err := a.reward(p, p.typed)
		if err != nil {
			return within(err, "%ss", p.word)
		}
		for state := range a.states.list {
			a.rewards[a.place(state, a.action)] = reward
		}
		return nil
	}
	err := a.states.each(p.typed, func(state int, value node) error {
		if err := a.readStateReward(p, state, value); err != nil {
			return within(err, "the %s of state %.60q", p.word, a.states.list[state])
		}
		return nil
	})
	if err != nil {
		return err
	}
	return a.checkTerminalRewards(p)
}

func (a *actionReader) readStateReward(p *payoffs, state int, value node) error {
	if !value.is(scalar) {
		return a.readRewardRow(p, stateRow{state, value})
	}
	reward, err := a.reward(p, value)
	if err != nil {
		return err
	}
	a.rewards[a.place(state, a.action)] = reward
	return a.checkInside(p, state, value, reward)
}

// checkInside refuses a reward given by name for a state that only leaves out.
func (a *actionReader) checkInside(p *payoffs, state int, value node, reward float64) error {
	if p.typed.is(mapping) && a.isOutside(state) && !a.terminal[state] && isPaid(reward) {
		return at(value, "the state is not listed in only, so this would never be paid: add it to only, or take the %s out", p.word)
	}
	return nil
}

func (a *actionReader) readRewardRow(p *payoffs, from stateRow) error {
	isUsed := !a.terminal[from.state] && !a.isUnavailable(from.state)
	return a.states.each(from.typed, func(next int, value node) error {
		reward, err := a.reward(p, value)
		switch {
		case err != nil:
		case isUsed:
			err = a.payTransition(p, from, next, value, reward)
		case a.terminal[from.state]:
			err = a.checkTerminalTransition(p, from, next, value, reward)
		default:
			err = a.checkInside(p, from.state, value, reward)
		}
		if err != nil {
			return within(err, "to %.60q", a.states.list[next])
		}
		return nil
	})
}

func (a *actionReader) payTransition(p *payoffs, from stateRow, next int, value node, reward float64) error {
	row := a.ownRow(from.state)
	k, isPossible := slices.BinarySearchFunc(row, next, func(o tabular.Outcome, next int) int { return int(o.Next) - next })
	switch {
	case isPossible && math.IsInf(reward, -1):
		// The expected reward is then -inf too.
		a.forbid(from.state)
	case isPossible:
		row[k].Reward = reward
	case !from.typed.is(mapping) || reward == 0:
	case p.servesRegimes:
		a.unpaid = append(a.unpaid, unpaidReward{from.state, next, value})
	default:
		return at(value, "that transition has a chance of 0, so its %s would never be paid", p.word)
	}
	return nil
}
