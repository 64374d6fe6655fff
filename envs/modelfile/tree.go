package modelfile

import "iter"

type kind uint8

const (
	scalar kind = iota
	sequence
	mapping
)

// tree holds a document's values, from YAML or JSON. It keeps the order of keys, any duplicates, the typed digits and the lines.
type tree struct {
	cells []cell
	// source is the file. decoded has the texts that are not a part of it as it stands.
	source  string
	decoded []string
}

// cell is one value. A large model has millions, so it is small and has no pointer for the collector to follow.
type cell struct {
	// first and count locate a scalar's text in the source, or a collection's items among the cells.
	// A mapping's items are its keys and values in turn.
	first, count uint32
	line         int32
	kind         kind
	// isDecoded makes first an index of the tree's decoded texts.
	isDecoded bool
	// isNull and isMerge are YAML's reading of a scalar such as null or <<.
	isNull, isMerge bool
}

func (t *tree) newText(text string, line int32) cell {
	t.decoded = append(t.decoded, text)
	return cell{first: uint32(len(t.decoded) - 1), line: line, isDecoded: true}
}

func (t *tree) newCollection(kind kind, items []cell, line int32) cell {
	first := len(t.cells)
	t.cells = append(t.cells, items...)
	return cell{first: uint32(first), count: uint32(len(items)), line: line, kind: kind}
}

// node is a value with its tree. The zero node is a value that was left out.
type node struct {
	*cell
	tree *tree
}

func (n node) isGiven() bool { return n.cell != nil }

func (n node) isEmpty() bool { return !n.isGiven() || n.isNull }

// hasNothing also counts a list or a mapping with no entries.
func (n node) hasNothing() bool { return n.isEmpty() || !n.is(scalar) && n.count == 0 }

func (n node) is(kind kind) bool { return n.isGiven() && n.kind == kind }

// text is a scalar as it was typed. It may share the file's memory, so clone any that the model keeps.
func (n node) text() string {
	switch {
	case n.kind != scalar:
		return ""
	case n.isDecoded:
		return n.tree.decoded[n.first]
	default:
		return n.tree.source[n.first : n.first+n.count]
	}
}

// length counts a list's items, or a mapping's keys.
func (n node) length() int {
	switch n.kind {
	case sequence:
		return int(n.count)
	case mapping:
		return int(n.count / 2)
	default:
		return 0
	}
}

func (n node) item(i int) node { return node{&n.tree.cells[int(n.first)+i], n.tree} }

func (n node) key(i int) node { return n.item(2 * i) }

func (n node) value(i int) node { return n.item(2*i + 1) }

// items yields a list's items, or a mapping's keys and values in turn.
func (n node) items() iter.Seq[node] {
	return func(yield func(node) bool) {
		if n.kind == scalar {
			return
		}
		for i := range int(n.count) {
			if !yield(n.item(i)) {
				return
			}
		}
	}
}
