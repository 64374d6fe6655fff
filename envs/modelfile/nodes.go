package modelfile

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
	"github.com/peekgym/peekgym/internal/settings"
)

const (
	maxDepth = 16
	// maxNodes counts an alias as all that it stands for.
	maxNodes = 1 << 24
)

func at(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", node.Line, fmt.Sprintf(format, args...))
}

// within says where in the model an error is, after its line.
func within(err error, format string, args ...any) error {
	line, rest, _ := strings.Cut(err.Error(), ": ")
	return fmt.Errorf("%s: %s: %s", line, fmt.Sprintf(format, args...), rest)
}

func isNull(node *yaml.Node) bool { return node == nil || node.Tag == "!!null" }

// expand puts what each alias stands for in its place, within the limits. It returns the number of values.
func expand(root *yaml.Node) (count int, err error) {
	var walk func(node *yaml.Node, depth int) error
	walk = func(node *yaml.Node, depth int) error {
		if count += len(node.Content); count > maxNodes || depth > maxDepth {
			return gym.Errorf(tabular.ModelTooLarge, "line %d: with its aliases written out, a model may have %d values and %d levels",
				node.Line, maxNodes, maxDepth)
		}
		for i, child := range node.Content {
			if child.Kind == yaml.AliasNode {
				node.Content[i] = child.Alias
			}
			if err := walk(node.Content[i], depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	err = walk(root, 0)
	return count, err
}

// plainTags change nothing in how a model is read. PyYAML writes the last for the outcomes of a toy-text table.
var plainTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!seq", "!!map", "!!merge", "!!python/tuple"}

// simplify carries out the merges in an expanded tree, and refuses any tag that would be ignored.
func (r *reader) simplify(node *yaml.Node) error {
	isTagged := node.Style&yaml.TaggedStyle != 0
	if isTagged && !r.firstFormat && !slices.Contains(plainTags, node.Tag) {
		return at(node, "the tag %.60q means nothing in a model: write the value itself, and quote a name that begins with !", node.Tag)
	}
	for _, child := range node.Content {
		if err := r.simplify(child); err != nil {
			return err
		}
	}
	return r.merge(node)
}

// entry is a key and its value. A key is taken as written, so null, no and 1 are names like any other.
type entry struct{ key, value *yaml.Node }

// entries lists a mapping in its order. An empty value is an empty mapping.
func entries(node *yaml.Node) ([]entry, error) {
	if isNull(node) {
		return nil, nil
	}
	if node.Kind != yaml.MappingNode {
		return nil, at(node, "expected keys with values, as in {name: value}, but found %s", found(node))
	}
	var all []entry
	lines := make(map[string]int, len(node.Content)/2)
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		if key.Kind != yaml.ScalarNode {
			return nil, at(key, "a key must be a name, not %s", found(key))
		}
		if line, twice := lines[key.Value]; twice {
			return nil, at(key, "duplicate key %.60q, first on line %d", key.Value, line)
		}
		lines[key.Value] = key.Line
		all = append(all, entry{key, pair[1]})
	}
	return all, nil
}

// record reads a mapping that may have only the known keys.
func record(node *yaml.Node, known ...string) (map[string]*yaml.Node, error) {
	all, err := entries(node)
	values := map[string]*yaml.Node{}
	for _, e := range all {
		if !slices.Contains(known, e.key.Value) {
			return nil, at(e.key, "%s", settings.Unknown("key", e.key.Value, known))
		}
		values[e.key.Value] = e.value
	}
	return values, err
}

func found(node *yaml.Node) string {
	switch {
	case node.Kind == yaml.SequenceNode:
		return "a list"
	case node.Kind == yaml.MappingNode:
		return "keys with values"
	case node.Value == "":
		return "nothing"
	default:
		return fmt.Sprintf("%.40q", node.Value)
	}
}

// names numbers a model's states or actions.
type names struct {
	kind  string
	list  []string
	index map[string]int
}

func newNames(kind string, list []string) names {
	n := names{kind, list, make(map[string]int, len(list))}
	for i, name := range slices.Backward(list) {
		n.index[name] = i
	}
	return n
}

func (n names) find(node *yaml.Node) (int, error) {
	if node.Kind != yaml.ScalarNode {
		return 0, at(node, "expected the name of a %s, but found %s", n.kind, found(node))
	}
	i, ok := n.index[node.Value]
	if !ok {
		return 0, at(node, "%s", settings.Unknown(n.kind, node.Value, n.list[:min(len(n.list), 2000)]))
	}
	return i, nil
}

// each visits a list with an item for every name, or a mapping from some of them.
func (n names) each(node *yaml.Node, visit func(i int, value *yaml.Node) error) error {
	if node != nil && node.Kind == yaml.SequenceNode {
		if len(node.Content) != len(n.list) {
			return at(node, "the list has %d items, and there are %d %ss", len(node.Content), len(n.list), n.kind)
		}
		for i, item := range node.Content {
			if err := visit(i, item); err != nil {
				return err
			}
		}
		return nil
	}
	all, err := entries(node)
	for _, e := range all {
		i, err := n.find(e.key)
		if err == nil {
			err = visit(i, e.value)
		}
		if err != nil {
			return err
		}
	}
	return err
}
