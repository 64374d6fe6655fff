package modelfile

import (
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

const (
	maxStates = 1_000_000
	// maxRows bounds states times actions.
	maxRows = 1 << 22
)

// reader builds a model.
type reader struct {
	reserve gym.Reserve
	// firstFormat is [File.FirstFormat].
	firstFormat     bool
	states, actions names
	// terminal, and the reward for entering, are by state.
	terminal []bool
	entering []float64
	// rows and rewards are by state and action. A nil row stays where it is.
	rows    [][]tabular.Outcome
	rewards []float64
}

func (r *reader) readModel(root *yaml.Node) (*tabular.Model, error) {
	top := map[string]*yaml.Node{"P": root}
	var err error
	if !isTable(root) {
		if top, err = record(root, "states", "actions", "start", "terminal", "discount", "idle", "P"); err != nil {
			return nil, err
		}
	}
	switch {
	case top["P"] != nil && (top["states"] != nil || top["actions"] != nil || top["terminal"] != nil):
		err = at(top["P"], "a table P takes the place of states, actions and terminal")
	case top["P"] != nil:
		err = r.readTable(top["P"])
	case isNull(top["states"]) || isNull(top["actions"]):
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
	return tabular.New(header, r.outcomes), nil
}

func (r *reader) size(node *yaml.Node, states, actions int) error {
	if states > maxStates || states*actions > maxRows {
		return gym.Errorf(tabular.ModelTooLarge, "line %d: a model may have %d states, and %d pairs of a state and an action",
			node.Line, maxStates, maxRows)
	}
	if states < 1 || actions < 1 {
		return at(node, "a model needs at least one state and one action")
	}
	if err := tabular.Reserve(r.reserve, 2*states, actions, states*actions); err != nil {
		return err
	}
	r.terminal = make([]bool, states)
	r.entering = make([]float64, states)
	r.rows = make([][]tabular.Outcome, states*actions)
	r.rewards = make([]float64, states*actions)
	return nil
}

func (r *reader) outcomes(state, action int) []tabular.Outcome {
	if r.terminal[state] {
		return tabular.Absorb(state)
	}
	i := state*len(r.actions.list) + action
	row := r.rows[i]
	if row == nil {
		row = []tabular.Outcome{{Probability: 1, Next: int32(state)}}
	}
	for k := range row {
		row[k].Reward += r.rewards[i] + r.entering[row[k].Next]
		row[k].Ends = row[k].Ends || r.terminal[row[k].Next]
	}
	return row
}

func (r *reader) readStates(node *yaml.Node, actions int) error {
	if node.Kind != yaml.SequenceNode {
		count, err := strconv.Atoi(node.Value)
		if err != nil {
			return at(node, "states must be a list of names or a count, not %s", found(node))
		}
		if err := r.checkDigits(node.Value, node); err != nil {
			return within(err, "states")
		}
		if err := r.size(node, count, actions); err != nil {
			return err
		}
		r.states = newNames("state", tabular.Numbered(count))
		return nil
	}
	var list []string
	for _, item := range node.Content {
		if item.Kind != yaml.ScalarNode || item.Value == "" {
			return at(item, "a state must be a name, not %s", found(item))
		}
		list = append(list, item.Value)
	}
	r.states = newNames("state", list)
	for i, item := range node.Content {
		if r.states.index[item.Value] != i {
			return at(item, "duplicate state %.60q", item.Value)
		}
	}
	return r.size(node, len(list), actions)
}

// absent reports whether an optional name is left out. The word null counts as a name where there is one so called.
func (*reader) absent(node *yaml.Node, among names) bool {
	if node == nil {
		return true
	}
	_, named := among.index[node.Value]
	return isNull(node) && !named
}

func (r *reader) readActions(top map[string]*yaml.Node) error {
	actions, err := entries(top["actions"])
	if err != nil {
		return within(err, "actions")
	}
	var list []string
	for _, e := range actions {
		list = append(list, e.key.Value)
	}
	r.actions = newNames("action", list)
	if err := r.readStates(top["states"], len(list)); err != nil {
		return err
	}
	if err := r.readTerminal(top["terminal"]); err != nil {
		return within(err, "terminal")
	}
	for action, e := range actions {
		if err := r.readAction(action, e.value); err != nil {
			return within(err, "action %.60q", e.key.Value)
		}
	}
	return nil
}

func (r *reader) readAction(action int, node *yaml.Node) error {
	parts, err := record(node, "transitions", "rewards")
	if err != nil {
		return err
	}
	width := len(r.actions.list)
	err = r.states.each(parts["transitions"], func(state int, row *yaml.Node) (err error) {
		if r.terminal[state] {
			err = r.checkTerminalRow(state, row)
		} else {
			r.rows[state*width+action], err = r.distribution(row)
		}
		if err != nil {
			return within(err, "state %.60q", r.states.list[state])
		}
		return nil
	})
	if err != nil {
		return err
	}
	rewards, err := r.readRewards(parts["rewards"])
	for state, reward := range rewards {
		r.rewards[state*width+action] = reward
	}
	return err
}

// readRewards returns an action's rewards by state, from one number, a list, or {state: reward}.
func (r *reader) readRewards(node *yaml.Node) ([]float64, error) {
	if isNull(node) {
		return nil, nil
	}
	if node.Kind == yaml.ScalarNode {
		reward, err := r.number(node)
		if err != nil {
			return nil, within(err, "rewards")
		}
		return slices.Repeat([]float64{reward}, len(r.states.list)), nil
	}
	rewards := make([]float64, len(r.states.list))
	err := r.states.each(node, func(state int, value *yaml.Node) (err error) {
		if rewards[state], err = r.number(value); err != nil {
			return within(err, "the reward of state %.60q", r.states.list[state])
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return rewards, r.checkTerminalRewards(node, rewards)
}

func (r *reader) readHeader(top map[string]*yaml.Node, root *yaml.Node) (h tabular.Header, err error) {
	h = tabular.Header{States: r.states.list, Actions: r.actions.list, Idle: tabular.NoIdle, Discount: 1, MaxTicks: 200}
	start := []tabular.Outcome{{Probability: 1}}
	if node := top["start"]; !r.absent(node, r.states) {
		if start, err = r.distribution(node); err != nil {
			return h, within(err, "start")
		}
		root = node
	}
	h.Starts = make([]float64, len(h.States))
	for _, o := range start {
		if h.Starts[o.Next] = o.Probability; r.terminal[o.Next] {
			return h, at(root, "start: state %.60q is terminal", h.States[o.Next])
		}
	}
	if node := top["idle"]; !r.absent(node, r.actions) {
		if h.Idle, err = r.actions.find(node); err != nil {
			return h, within(err, "idle")
		}
	}
	if node := top["discount"]; node != nil {
		if h.Discount, err = r.number(node); err != nil {
			return h, within(err, "discount")
		}
		if h.Discount <= 0 || h.Discount > 1 {
			return h, at(node, "discount must be above 0 and at most 1, not %g", h.Discount)
		}
	}
	return h, nil
}
