package modelfile

import (
	"cmp"
	"context"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/peekgym/peekgym/gym/tabular"
	"github.com/peekgym/peekgym/internal/parallel"
)

// actionReader reads one action. It writes only that action's part of the model, so several can run at once.
type actionReader struct {
	*reader
	action int
	// outside is true, by state, for those that the key only leaves out. It is nil without that key.
	outside []bool
	pay     *payoffs
	// unpaid lists, in a model with regimes, the rewards for transitions that no row has made so far.
	unpaid []unpaidReward
}

func (r *reader) readActions(top map[string]node) error {
	actions, err := entries(top["actions"])
	if err != nil {
		return within(err, "actions")
	}
	var list []string
	for _, e := range actions {
		list = append(list, strings.Clone(e.key.text()))
	}
	r.actions = newNames("action", list)
	if err := r.readStates(top["states"], len(list)); err != nil {
		return err
	}
	if err := r.readTerminal(top["terminal"]); err != nil {
		return within(err, "terminal")
	}
	if err := r.readEachAction(actions); err != nil {
		return err
	}
	return r.checkAvailable(top["actions"])
}

// readEachAction returns the error of the first action that has one, whichever core is quicker.
func (r *reader) readEachAction(actions []entry) error {
	failures := make([]error, len(actions))
	r.base = make([]*actionReader, len(actions))
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(parallel.Cores())
	for action, e := range actions {
		if failed.Err() != nil {
			break
		}
		group.Go(func() error {
			a := &actionReader{reader: r, action: action}
			if r.hasRegimes {
				r.base[action] = a
			}
			if err := a.read(e.value); err != nil {
				failures[action] = within(err, "action %.60q", e.key.text())
			}
			return failures[action]
		})
	}
	if group.Wait() == nil {
		return nil
	}
	return cmp.Or(failures...)
}

func (a *actionReader) read(n node) error {
	parts, err := record(n, "transitions", "rewards", "costs", "only")
	if err != nil {
		return err
	}
	if err := a.readOnly(parts["only"]); err != nil {
		return within(err, "only")
	}
	pay, err := newPayoffs(parts["rewards"], parts["costs"])
	if err != nil {
		return err
	}
	pay.servesRegimes = a.hasRegimes
	a.pay = pay
	// A reward of -inf makes a row needless, and a transition's reward needs the row.
	if err := a.readForbidden(pay); err != nil {
		return err
	}
	if err := a.readTransitions(parts["transitions"]); err != nil {
		return err
	}
	return a.readRewards(pay)
}

func (a *actionReader) readTransitions(transitions node) error {
	return a.states.each(transitions, func(state int, typed node) (err error) {
		switch {
		case a.terminal[state]:
			err = a.checkTerminalRow(state, typed)
		case a.isUnavailable(state):
			err = a.checkUnusedRow(state, typed, transitions.is(mapping))
		default:
			a.rows[a.place(state, a.action)], err = a.distribution(a.states, typed)
		}
		if err != nil {
			return within(err, "state %.60q", a.states.list[state])
		}
		return nil
	})
}

// ownRow returns a state's outcomes, to be changed in place.
func (a *actionReader) ownRow(state int) []tabular.Outcome {
	i := a.place(state, a.action)
	if a.rows[i] == nil {
		a.rows[i] = certain(state)
	}
	return a.rows[i]
}
