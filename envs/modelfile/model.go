package modelfile

import (
	"slices"
	"strconv"
	"strings"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

// reader builds a model.
type reader struct {
	reserve gym.Reserve
	// firstFormat is [File.FirstFormat].
	firstFormat     bool
	states, actions *names
	// terminal, and the reward for entering, are by state.
	terminal []bool
	entering []float64
	// rows and rewards are by [reader.place]. A nil row stays where it is.
	rows    [][]tabular.Outcome
	rewards []float64
	// unavailable is [tabular.Header.Unavailable].
	unavailable []bool
	// base has, if the model hasRegimes, the reader of each action as it is before a regime changes it.
	hasRegimes bool
	base       []*actionReader
}

func (r *reader) readModel(root node) (gym.Dynamics, error) {
	top := map[string]node{"P": root}
	var err error
	if !isTable(root) {
		if top, err = record(root, "states", "actions", "start", "terminal", "discount", "idle", "sensors", "regimes", "P"); err != nil {
			return nil, err
		}
	}
	r.hasRegimes = !top["regimes"].hasNothing()
	switch {
	case top["P"].isGiven() && r.hasRegimes:
		err = at(top["regimes"], "regimes replace the rows of actions, so they cannot go with a table P; give states and actions")
	case top["P"].isGiven() && (top["states"].isGiven() || top["actions"].isGiven() || top["terminal"].isGiven()):
		err = at(top["P"], "a table P takes the place of states, actions and terminal")
	case top["P"].isGiven():
		err = r.readTable(top["P"])
	case top["states"].isEmpty() || top["actions"].isEmpty():
		err = at(root, "a model needs the keys states and actions")
	default:
		err = r.readActions(top)
	}
	if err != nil {
		return nil, err
	}
	header, err := r.readHeader(top, root)
	if err != nil {
		return nil, err
	}
	if !r.hasRegimes {
		return r.withSensors(tabular.New(header, r.outcomes()), top["sensors"])
	}
	regimes, err := r.readRegimes(top["regimes"])
	if err != nil {
		return nil, err
	}
	dynamics := tabular.NewRegimes(header, regimes)
	if top["sensors"].hasNothing() {
		return dynamics, nil
	}
	return r.addSensors(dynamics, top["sensors"], len(regimes))
}

func (r *reader) size(n node, states, actions int) error {
	if err := tabular.CheckSize(states, actions, int(n.line)); err != nil {
		return err
	}
	if states < 1 || actions < 1 {
		return at(n, "a model needs at least one state and one action")
	}
	if err := tabular.Reserve(r.reserve, 2*states, actions, states*actions); err != nil {
		return err
	}
	r.terminal = make([]bool, states)
	r.entering = make([]float64, states)
	r.rows = make([][]tabular.Outcome, states*actions)
	r.rewards = make([]float64, states*actions)
	r.unavailable = make([]bool, states*actions)
	return nil
}

// place keeps each action's entries together, so that cores which read different actions write far apart.
func (r *reader) place(state, action int) int { return action*len(r.terminal) + state }

func certain(next int) []tabular.Outcome {
	return []tabular.Outcome{{Probability: 1, Next: int32(next)}}
}

// outcomes returns the function that gives each row with all its rewards. A row is good until the next is asked for.
func (r *reader) outcomes() func(state, action int) []tabular.Outcome {
	var row []tabular.Outcome
	return func(state, action int) []tabular.Outcome {
		if r.terminal[state] {
			return tabular.Absorb(state)
		}
		i := r.place(state, action)
		row = append(row[:0], r.rows[i]...)
		if len(row) == 0 {
			row = append(row, certain(state)...)
		}
		for k := range row {
			row[k].Reward += r.rewards[i] + r.entering[row[k].Next]
			row[k].Ends = row[k].Ends || r.terminal[row[k].Next]
		}
		return row
	}
}

func (r *reader) readStates(n node, actions int) error {
	if !n.is(sequence) {
		count, err := strconv.Atoi(n.text())
		if err != nil {
			return at(n, "states must be a list of names or a count, not %s", found(n))
		}
		if err := r.checkDigits(n.text(), n); err != nil {
			return within(err, "states")
		}
		if err := r.size(n, count, actions); err != nil {
			return err
		}
		r.states = numberedNames("state", count)
		return nil
	}
	var list []string
	for item := range n.items() {
		if !item.is(scalar) || item.text() == "" {
			return at(item, "a state must be a name, not %s", found(item))
		}
		list = append(list, strings.Clone(item.text()))
	}
	r.states = newNames("state", list)
	for i, name := range list {
		if first, _ := r.states.lookUp(name); first != i {
			return at(n.item(i), "duplicate state %.60q", name)
		}
	}
	return r.size(n, len(list), actions)
}

func (r *reader) readHeader(top map[string]node, root node) (h tabular.Header, err error) {
	h = tabular.Header{States: r.states.list, Actions: r.actions.list, Idle: tabular.NoIdle, Discount: 1, MaxTicks: tabular.DefaultMaxTicks}
	if slices.Contains(r.unavailable, true) {
		h.Unavailable = r.unavailable
	}
	start := certain(0)
	if n := top["start"]; !r.states.absent(n) {
		if start, err = r.distribution(r.states, n); err != nil {
			return h, within(err, "start")
		}
		root = n
	}
	h.Starts = make([]float64, len(h.States))
	for _, o := range start {
		h.Starts[o.Next] = o.Probability
		if r.terminal[o.Next] {
			return h, at(root, "start: state %.60q is terminal", h.States[o.Next])
		}
	}
	if n := top["idle"]; !r.actions.absent(n) {
		if h.Idle, err = r.actions.find(n); err != nil {
			return h, within(err, "idle")
		}
	}
	if n := top["discount"]; n.isGiven() {
		if h.Discount, err = r.number(n); err != nil {
			return h, within(err, "discount")
		}
		if h.Discount <= 0 || h.Discount > 1 {
			return h, at(n, "discount must be above 0 and at most 1, not %g", h.Discount)
		}
	}
	return h, nil
}
