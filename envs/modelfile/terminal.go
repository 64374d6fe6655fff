package modelfile

import (
	"math"
	"slices"
	"strconv"
)

// readTerminal reads one state, a list of them, or {state: the reward for entering it}.
func (r *reader) readTerminal(n node) error {
	if r.states.absent(n) {
		return nil
	}
	if n.is(mapping) {
		return r.states.each(n, r.readEntering)
	}
	return r.states.eachNamed(n, func(state int, item node) error {
		// Among numbered states, flags such as [0, 0, 1] would pass for names.
		if r.terminal[state] && !r.firstFormat {
			return at(item, "state %.60q is listed twice: name each terminal state once, rather than give a flag for every state", item.text())
		}
		r.terminal[state] = true
		return nil
	})
}

func (r *reader) readEntering(state int, value node) error {
	reward, err := r.number(value)
	if err != nil {
		return within(err, "the reward for entering %.60q", r.states.list[state])
	}
	r.terminal[state] = true
	r.entering[state] = reward
	return nil
}

// checkTerminalRow refuses a row that leaves a terminal state. A matrix needs some row there, so it may stay,
// be all zeros, or go on to a terminal state that pays nothing.
func (r *reader) checkTerminalRow(state int, n node) error {
	w, err := r.readRow(r.states, n)
	if err != nil || r.firstFormat {
		return err
	}
	for _, o := range w.outcomes {
		if int(o.Next) != state && (!r.terminal[o.Next] || r.entering[int(o.Next)] != 0) {
			return at(n, "it is terminal, so it can never move to %.60q: let it stay where it is, or take it out of terminal",
				r.states.list[o.Next])
		}
	}
	return nil
}

// checkTerminalRewards refuses an action's reward in a terminal state, where nobody acts.
func (a *actionReader) checkTerminalRewards(p *payoffs) error {
	if a.firstFormat || !slices.Contains(a.terminal, true) {
		return nil
	}
	rewards := a.rewards[a.place(0, a.action):][:len(a.terminal)]
	// A list needs an item for every state, and one that repeats a number says only what that number would.
	if p.typed.is(sequence) && isConstant(rewards) {
		return nil
	}
	return a.states.each(p.typed, func(state int, value node) error {
		if !a.terminal[state] || !isPaid(rewards[state]) {
			return nil
		}
		name := a.states.list[state]
		asReward := value.text()
		if p.sign < 0 {
			asReward = strconv.FormatFloat(rewards[state], 'g', -1, 64)
		}
		return at(value, "state %.60q is terminal, so no action is taken there and its %s would never be paid. "+
			"To pay it on entering, write terminal: {%.60s: %.40s}, and 0 or nothing here", name, p.word, name, asReward)
	})
}

// isConstant reports whether the finite rewards are all the same.
func isConstant(rewards []float64) bool {
	most := slices.Max(rewards)
	return !slices.ContainsFunc(rewards, func(reward float64) bool { return reward != most && !math.IsInf(reward, -1) })
}

// checkTerminalTransition refuses a reward for a move from a terminal state. A matrix needs a row there, so its
// cells of chance 0 are free, and staying may pay what entering does from every state.
func (a *actionReader) checkTerminalTransition(p *payoffs, from stateRow, next int, value node, reward float64) error {
	if !isPaid(reward) {
		return nil
	}
	if from.typed.is(sequence) && (next != from.state || a.fillsColumn(p, next, reward)) {
		return nil
	}
	return at(value, "the state is terminal, so no action is taken there and this would never be paid: write 0 or nothing here")
}

// fillsColumn reports whether every row of a matrix has this reward for entering a state, or forbids the action.
func (a *actionReader) fillsColumn(p *payoffs, next int, reward float64) bool {
	if !p.typed.is(sequence) {
		return false
	}
	for row := range p.typed.items() {
		if !row.is(sequence) || row.length() <= next {
			return false
		}
		other, err := a.reward(p, row.item(next))
		if err != nil || (other != reward && !math.IsInf(other, -1)) {
			return false
		}
	}
	return true
}
