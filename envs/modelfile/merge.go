package modelfile

import "slices"

func (y *yamlReader) hasMerge(c cell) bool {
	return c.kind == mapping && slices.ContainsFunc(y.cells[c.first:][:c.count], func(item cell) bool { return item.isMerge })
}

// merge replaces a mapping's << by the keys that it stands for. The order is PyYAML's, so that a file
// and the dict loaded from it number their actions alike.
func (y *yamlReader) merge(c cell) (cell, error) {
	if !y.hasMerge(c) {
		return c, nil
	}
	typed, err := entries(node{&c, y.tree})
	if err != nil {
		return c, err
	}
	var own, merged []entry
	for _, e := range typed {
		if !e.key.isMerge {
			own = append(own, e)
			continue
		}
		if merged, err = mergedEntries(e.value); err != nil {
			return c, within(err, "<<")
		}
	}
	all := slices.Concat(merged, own)
	if y.firstFormat {
		// Its own keys came first.
		all = slices.Concat(own, all)
	}
	return y.newCollection(mapping, asDict(all), c.line), nil
}

// mergedEntries lists one mapping, or several from the last to the first, since the first wins.
func mergedEntries(n node) ([]entry, error) {
	if !n.is(sequence) {
		return entries(n)
	}
	var all []entry
	for i := n.length() - 1; i >= 0; i-- {
		more, err := entries(n.item(i))
		if err != nil {
			return nil, err
		}
		all = append(all, more...)
	}
	return all, nil
}

// asDict returns a mapping's items in which, as in a Python dict, a repeated key has its first place and its last value.
func asDict(all []entry) []cell {
	var items []cell
	place := map[string]int{}
	for _, e := range all {
		if i, repeated := place[e.key.text()]; repeated {
			items[i+1] = *e.value.cell
			continue
		}
		place[e.key.text()] = len(items)
		items = append(items, *e.key.cell, *e.value.cell)
	}
	return items
}
