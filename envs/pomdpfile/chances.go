package pomdpfile

import (
	"cmp"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
)

// tolerance is how far from 1 a row may sum: the format's 1e-5, and a little for a sum that lies exactly on it.
const tolerance = 1e-5 + 1e-10

// chances holds the entries of T or of O. Each is kept once, however many rows its wildcards cover.
type chances struct {
	keyword string
	columns *names
	rows    map[rowKey]*writes
	// clock orders the entries, for the later one wins.
	clock int
}

type rowKey struct{ action, state int32 }

// writes is the last entry that set all of a row, and those that set single columns after it.
type writes struct {
	base  base
	cells []cell
}

type pattern int

const (
	constant pattern = iota
	identity
	reset
)

// base sets all of a row. Its zero value is a row that nothing has set.
type base struct {
	pattern pattern
	// chance is that of each column in a constant row.
	chance     float64
	time, line int
}

type cell struct {
	column     int32
	chance     float64
	time, line int
}

func newChances(keyword string, columns *names) *chances {
	return &chances{keyword: keyword, columns: columns, rows: map[rowKey]*writes{}}
}

func (c *chances) replace(key rowKey, b base) {
	c.clock++
	b.time = c.clock
	c.rows[key] = &writes{base: b}
}

func (c *chances) set(key rowKey, column int32, chance float64, line int) {
	if column == every {
		c.replace(key, base{chance: chance, line: line})
		return
	}
	w := c.rows[key]
	if w == nil {
		w = new(writes)
		c.rows[key] = w
	}
	c.clock++
	w.cells = append(w.cells, cell{column, chance, c.clock, line})
}

// row is the entries that have a say in one action and state.
type row struct {
	base  base
	cells [4][]cell
}

func (c *chances) row(action, state int32) row {
	var found row
	for i, key := range [...]rowKey{{action, state}, {action, every}, {every, state}, {every, every}} {
		if w := c.rows[key]; w != nil {
			found.cells[i] = w.cells
			if w.base.time > found.base.time {
				found.base = w.base
			}
		}
	}
	for i, cells := range found.cells {
		overridden := sort.Search(len(cells), func(k int) bool { return cells[k].time > found.base.time })
		found.cells[i] = cells[overridden:]
	}
	return found
}

// size is the number of cells that writeOut handles, when there are so many columns and possible starts.
func (w *row) size(columns, starts int) int {
	size := 0
	switch {
	case w.base.pattern == identity:
		size = 1
	case w.base.pattern == reset:
		size = starts
	case w.base.chance > 0:
		size = columns
	}
	for _, cells := range w.cells {
		size += len(cells)
	}
	return size
}

// lastLine is that of the last entry that set any of the row, or 0 if none did.
func (w *row) lastLine() int {
	line := w.base.line
	for _, cells := range w.cells {
		if len(cells) > 0 {
			line = max(line, cells[len(cells)-1].line)
		}
	}
	return line
}

// writeOut returns the last cell that was set in each column, in order. It reuses dst.
func (w *row) writeOut(dst []cell, state int32, columns int, starts []cell) []cell {
	dst = dst[:0]
	switch {
	case w.base.pattern == identity:
		dst = append(dst, cell{column: state, chance: 1})
	case w.base.pattern == reset:
		dst = append(dst, starts...)
	case w.base.chance > 0:
		for column := range int32(columns) {
			dst = append(dst, cell{column: column, chance: w.base.chance})
		}
	}
	for _, cells := range w.cells {
		dst = append(dst, cells...)
	}
	slices.SortFunc(dst, func(a, b cell) int { return cmp.Or(cmp.Compare(a.column, b.column), cmp.Compare(b.time, a.time)) })
	return slices.CompactFunc(dst, func(a, b cell) bool { return a.column == b.column })
}

// rescale makes a row sum to 1, and returns its former sum.
func rescale(row []float64) float64 {
	sum := floats.SumCompensated(row)
	for i := range row {
		row[i] /= sum
	}
	return sum
}
