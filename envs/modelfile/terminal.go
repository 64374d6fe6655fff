package modelfile

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// readTerminal reads one state, a list of them, or {state: the reward for entering it}.
func (r *reader) readTerminal(node *yaml.Node) error {
	if r.absent(node, r.states) {
		return nil
	}
	if node.Kind == yaml.MappingNode {
		return r.states.each(node, r.readEntering)
	}
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	for _, item := range items {
		state, err := r.states.find(item)
		if err != nil {
			return err
		}
		// Among numbered states, flags such as [0, 0, 1] would pass for names.
		if r.terminal[state] && !r.firstFormat {
			return at(item, "state %.60q is listed twice: name each terminal state once, rather than give a flag for every state", item.Value)
		}
		r.terminal[state] = true
	}
	return nil
}

func (r *reader) readEntering(state int, value *yaml.Node) error {
	reward, err := r.number(value)
	if err != nil {
		return within(err, "the reward for entering %.60q", r.states.list[state])
	}
	r.terminal[state] = true
	r.entering[state] = reward
	return nil
}

// checkTerminalRow refuses a row that leaves a terminal state. A matrix needs some row there, so it may stay, or be all zeros.
func (r *reader) checkTerminalRow(state int, node *yaml.Node) error {
	w, err := r.readRow(node)
	if err != nil || r.firstFormat {
		return err
	}
	for _, o := range w.outcomes {
		if int(o.Next) != state {
			return at(node, "it is terminal, so it can never move to %.60q: let it stay where it is, or take it out of terminal",
				r.states.list[o.Next])
		}
	}
	return nil
}

// checkTerminalRewards refuses an action's reward in a terminal state, where nobody acts.
func (r *reader) checkTerminalRewards(node *yaml.Node, rewards []float64) error {
	// A list needs an item for every state, and one that repeats a number says only what that number would.
	isConstantList := node.Kind == yaml.SequenceNode && slices.Min(rewards) == slices.Max(rewards)
	if r.firstFormat || isConstantList {
		return nil
	}
	return r.states.each(node, func(state int, value *yaml.Node) error {
		if !r.terminal[state] || rewards[state] == 0 {
			return nil
		}
		name := r.states.list[state]
		return at(value, "state %.60q is terminal, so no action is taken there and its reward would never be paid. "+
			"To pay it on entering, write terminal: {%.60s: %.40s}, and 0 or nothing here", name, name, value.Value)
	})
}
