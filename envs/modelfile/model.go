package modelfile

import (
	"math"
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
	// rounding is how far from 1 a row may sum.
	rounding = 0.01 + 1e-9
)

// reader builds a model. rows has the outcomes by state and action; a nil row stays where it is.
type reader struct {
	reserve         gym.Reserve
	states, actions names
	terminal        []bool
	rows            [][]tabular.Outcome
	rewards         []float64
}

func readModel(root *yaml.Node, reserve gym.Reserve) (*tabular.Model, error) {
	top := map[string]*yaml.Node{"P": root}
	var err error
	if !isTable(root) {
		if top, err = record(root, "states", "actions", "start", "terminal", "discount", "idle", "P"); err != nil {
			return nil, err
		}
	}
	r := &reader{reserve: reserve}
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
	if err := r.reserve(3 * tabular.Footprint(states, 4*states*actions, states*actions)); err != nil {
		return err
	}
	r.terminal, r.rows, r.rewards = make([]bool, states), make([][]tabular.Outcome, states*actions), make([]float64, states*actions)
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
		row[k].Reward += r.rewards[i]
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

func (r *reader) readTerminal(node *yaml.Node) error {
	if r.absent(node, r.states) {
		return nil
	}
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	for _, item := range items {
		state, err := r.states.find(item)
		if err != nil {
			return within(err, "terminal")
		}
		r.terminal[state] = true
	}
	return nil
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
		return err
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
		if r.rows[state*width+action], err = r.distribution(row, r.terminal[state]); err != nil {
			return within(err, "state %.60q", r.states.list[state])
		}
		return nil
	})
	if err != nil {
		return err
	}
	reward := func(state int, value *yaml.Node) (err error) {
		if r.rewards[state*width+action], err = number(value); err != nil {
			return within(err, "the reward of state %.60q", r.states.list[state])
		}
		return nil
	}
	rewards := parts["rewards"]
	if isNull(rewards) || rewards.Kind != yaml.ScalarNode {
		return r.states.each(rewards, reward)
	}
	for state := 0; state < len(r.states.list) && err == nil; state++ {
		err = reward(state, rewards)
	}
	return err
}

// distribution reads one state's name, probabilities by name, or a list of them. Those of an unused row may sum to anything.
func (r *reader) distribution(node *yaml.Node, unused bool) (row []tabular.Outcome, err error) {
	if node.Kind == yaml.ScalarNode && !r.absent(node, r.states) {
		state, err := r.states.find(node)
		return []tabular.Outcome{{Probability: 1, Next: int32(state)}}, err
	}
	err = r.states.each(node, func(next int, value *yaml.Node) error {
		p, err := probability(value)
		if err != nil {
			return within(err, "to %.60q", r.states.list[next])
		}
		if p > 0 {
			row = append(row, tabular.Outcome{Probability: p, Next: int32(next)})
		}
		return nil
	})
	if err != nil || unused {
		return nil, err
	}
	// The order of a row's keys must not change what a seed draws.
	slices.SortFunc(row, func(a, b tabular.Outcome) int { return int(a.Next - b.Next) })
	return row, normalise(row, node)
}

func probability(node *yaml.Node) (float64, error) {
	p, err := number(node)
	if p < 0 {
		return 0, at(node, "the probability %g is negative", p)
	}
	return p, err
}

func normalise(row []tabular.Outcome, node *yaml.Node) error {
	sum := 0.0
	for _, o := range row {
		sum += o.Probability
	}
	if math.Abs(sum-1) > rounding {
		return at(node, "the probabilities sum to %.6g, not 1", sum)
	}
	for i := range row {
		row[i].Probability /= sum
	}
	return nil
}

func (r *reader) readHeader(top map[string]*yaml.Node, root *yaml.Node) (h tabular.Header, err error) {
	h = tabular.Header{States: r.states.list, Actions: r.actions.list, Idle: tabular.NoIdle, Discount: 1, MaxTicks: 200}
	start := []tabular.Outcome{{Probability: 1}}
	if node := top["start"]; !r.absent(node, r.states) {
		if start, err = r.distribution(node, false); err != nil {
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
		if h.Discount, err = number(node); err != nil {
			return h, within(err, "discount")
		}
		if h.Discount <= 0 || h.Discount > 1 {
			return h, at(node, "discount must be above 0 and at most 1, not %g", h.Discount)
		}
	}
	return h, nil
}
