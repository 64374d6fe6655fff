package modelfile

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

func isMerge(key *yaml.Node) bool { return key.Tag == "!!merge" }

// merge replaces a mapping's << by the keys that it stands for. The order is PyYAML's, so that a file
// and the dict loaded from it number their actions alike.
func (r *reader) merge(node *yaml.Node) error {
	if node.Kind != yaml.MappingNode || !slices.ContainsFunc(node.Content, isMerge) {
		return nil
	}
	typed, err := entries(node)
	if err != nil {
		return err
	}
	var own, merged []entry
	for _, e := range typed {
		if !isMerge(e.key) {
			own = append(own, e)
			continue
		}
		if merged, err = mergedEntries(e.value); err != nil {
			return within(err, "<<")
		}
	}
	all := slices.Concat(merged, own)
	if r.firstFormat {
		// Its own keys came first.
		all = slices.Concat(own, all)
	}
	node.Content = asDict(all)
	return nil
}

// mergedEntries lists one mapping, or several from the last to the first, since the first wins.
func mergedEntries(node *yaml.Node) ([]entry, error) {
	if node.Kind != yaml.SequenceNode {
		return entries(node)
	}
	var all []entry
	for _, mapping := range slices.Backward(node.Content) {
		more, err := entries(mapping)
		if err != nil {
			return nil, err
		}
		all = append(all, more...)
	}
	return all, nil
}

// asDict returns a mapping's content in which, as in a Python dict, a repeated key has its first place and its last value.
func asDict(all []entry) []*yaml.Node {
	var content []*yaml.Node
	place := map[string]int{}
	for _, e := range all {
		if i, repeated := place[e.key.Value]; repeated {
			content[i+1] = e.value
			continue
		}
		place[e.key.Value] = len(content)
		content = append(content, e.key, e.value)
	}
	return content
}
