package modelfile

import (
	"cmp"
	"strconv"

	"github.com/peekgym/peekgym/gym/tabular"
)

// isTable recognises Gymnasium's P[state][action], whose keys are numbers.
func isTable(root node) bool {
	if !root.is(mapping) || root.length() == 0 {
		return root.is(sequence)
	}
	_, err := strconv.Atoi(root.item(0).text())
	return err == nil
}

func (r *reader) readTable(table node) error {
	actions := 0
	for n := range table.items() {
		actions = max(actions, n.length())
	}
	if err := r.size(table, table.length(), actions); err != nil {
		return err
	}
	r.states = numberedNames("state", table.length())
	r.actions = numberedNames("action", actions)
	return r.states.each(table, func(state int, byAction node) error {
		if byAction.length() != actions {
			return at(byAction, "state %d has %d actions, and another has %d", state, byAction.length(), actions)
		}
		return r.actions.each(byAction, func(action int, list node) (err error) {
			if r.rows[r.place(state, action)], err = r.readOutcomes(list); err != nil {
				return within(err, "action %d: state %d", action, state)
			}
			return nil
		})
	})
}

func (r *reader) readOutcomes(list node) ([]tabular.Outcome, error) {
	var w row
	for item := range list.items() {
		if !item.is(sequence) || item.length() != 4 {
			return nil, at(item, "an outcome must be [probability, next state, reward, terminated]")
		}
		p, badChance := r.probability(item.item(0))
		next, badState := r.states.find(item.item(1))
		reward, badReward := r.number(item.item(2))
		ends, err := strconv.ParseBool(item.item(3).text())
		if err != nil {
			err = at(item, "terminated must be true or false, not %s", found(item.item(3)))
		}
		if err := cmp.Or(badChance, badState, badReward, err); err != nil {
			return nil, err
		}
		w.add(tabular.Outcome{Probability: p, Next: int32(next), Reward: reward, Ends: ends}, item.item(0).text())
	}
	return r.normalise(w, list)
}
