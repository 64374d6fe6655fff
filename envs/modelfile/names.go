package modelfile

import (
	"slices"
	"strconv"

	"github.com/peekgym/peekgym/gym/tabular"
	"github.com/peekgym/peekgym/internal/settings"
)

// names numbers a model's states or actions.
type names struct {
	kind string
	list []string
	// index is nil if each name is its own number.
	index *index
}

func newNames(kind string, list []string) *names {
	return &names{kind, list, newIndex(list)}
}

func numberedNames(kind string, count int) *names {
	return &names{kind: kind, list: tabular.Numbered(count)}
}

func (n *names) lookUp(name string) (int, bool) {
	if n.index != nil {
		return n.index.find(name)
	}
	i, err := strconv.Atoi(name)
	if err != nil || i >= len(n.list) {
		return 0, false
	}
	// Atoi also takes a sign and leading zeros.
	return i, name == "0" || (isDigit(name[0]) && name[0] != '0')
}

func (n *names) find(name node) (int, error) {
	if !name.is(scalar) {
		return 0, at(name, "expected the name of a %s, but found %s", n.kind, found(name))
	}
	i, ok := n.lookUp(name.text())
	if !ok {
		return 0, at(name, "%s", settings.Unknown(n.kind, name.text(), n.list[:min(len(n.list), 2000)]))
	}
	return i, nil
}

// absent reports whether an optional name is left out. The word null counts as a name where there is one so called.
func (n *names) absent(name node) bool {
	if !name.isGiven() {
		return true
	}
	if !name.isNull {
		return false
	}
	_, named := n.lookUp(name.text())
	return !named
}

// each visits a list with an item for every name, or a mapping from some of them.
func (n *names) each(values node, visit func(i int, value node) error) error {
	if values.is(sequence) {
		return n.eachItem(values, visit)
	}
	if values.isEmpty() {
		return nil
	}
	if err := checkKeys(values); err != nil {
		return err
	}
	for k := range values.length() {
		i, err := n.find(values.key(k))
		if err != nil {
			return err
		}
		if err := visit(i, values.value(k)); err != nil {
			return err
		}
	}
	return nil
}

func (n *names) eachItem(list node, visit func(i int, value node) error) error {
	if list.length() != len(n.list) {
		return at(list, "the list has %d items, and there are %d %ss", list.length(), len(n.list), n.kind)
	}
	for i := range n.list {
		if err := visit(i, list.item(i)); err != nil {
			return err
		}
	}
	return nil
}

// eachNamed visits one name, or a list of them.
func (n *names) eachNamed(some node, visit func(i int, name node) error) error {
	items := []node{some}
	if some.is(sequence) {
		items = slices.Collect(some.items())
	}
	for _, item := range items {
		i, err := n.find(item)
		if err != nil {
			return err
		}
		if err := visit(i, item); err != nil {
			return err
		}
	}
	return nil
}
