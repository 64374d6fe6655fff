package modelfile

import (
	"cmp"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/peekgym/peekgym/gym/tabular"
)

// isTable recognises Gymnasium's P[state][action], whose keys are numbers.
func isTable(root *yaml.Node) bool {
	if root.Kind != yaml.MappingNode || len(root.Content) == 0 {
		return root.Kind == yaml.SequenceNode
	}
	_, err := strconv.Atoi(root.Content[0].Value)
	return err == nil
}

func length(node *yaml.Node) int {
	if node.Kind == yaml.MappingNode {
		return len(node.Content) / 2
	}
	return len(node.Content)
}

func (r *reader) readTable(table *yaml.Node) error {
	actions := 0
	for _, node := range table.Content {
		actions = max(actions, length(node))
	}
	if err := r.size(table, length(table), actions); err != nil {
		return err
	}
	r.states, r.actions = newNames("state", tabular.Numbered(length(table))), newNames("action", tabular.Numbered(actions))
	return r.states.each(table, func(state int, byAction *yaml.Node) error {
		if length(byAction) != actions {
			return at(byAction, "state %d has %d actions, and another has %d", state, length(byAction), actions)
		}
		return r.actions.each(byAction, func(action int, list *yaml.Node) (err error) {
			if r.rows[state*actions+action], err = r.readOutcomes(list); err != nil {
				return within(err, "action %d: state %d", action, state)
			}
			return nil
		})
	})
}

func (r *reader) readOutcomes(list *yaml.Node) ([]tabular.Outcome, error) {
	var w row
	for _, item := range list.Content {
		if item.Kind != yaml.SequenceNode || len(item.Content) != 4 {
			return nil, at(item, "an outcome must be [probability, next state, reward, terminated]")
		}
		p, badChance := r.probability(item.Content[0])
		next, badState := r.states.find(item.Content[1])
		reward, badReward := r.number(item.Content[2])
		ends, err := strconv.ParseBool(item.Content[3].Value)
		if err != nil {
			err = at(item, "terminated must be true or false, not %s", found(item.Content[3]))
		}
		if err := cmp.Or(badChance, badState, badReward, err); err != nil {
			return nil, err
		}
		w.add(tabular.Outcome{Probability: p, Next: int32(next), Reward: reward, Ends: ends}, item.Content[0].Value)
	}
	return r.normalise(w, list)
}
