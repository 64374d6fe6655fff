package pomdpfile

import "fmt"

// block is the numbers that a statement needs: a matrix, a row if rows is nil, or one if columns is nil too.
type block struct {
	title         any
	line          int
	rows, columns *names
}

func (b block) shape() (rows, columns int) {
	rows, columns = 1, 1
	if b.rows != nil {
		rows = b.rows.count()
	}
	if b.columns != nil {
		columns = b.columns.count()
	}
	return rows, columns
}

func (b block) needs() string {
	rows, columns := b.shape()
	switch {
	case b.rows != nil:
		return fmt.Sprintf("%d numbers (%d %ss by %d %ss)", rows*columns, rows, b.rows.kind, columns, b.columns.kind)
	case columns > 1:
		return fmt.Sprintf("%d numbers, one for each %s", columns, b.columns.kind)
	}
	return "one number"
}

// readNumbers visits each of a block's numbers, and checks that there are neither fewer nor more.
func (r *reader) readNumbers(b block, read func() (float64, error), visit func(row, column int32, value float64, line int) error) error {
	rows, columns := b.shape()
	shape := layout{width: columns}
	for i := range rows * columns {
		if r.atStatement() {
			if i == 0 {
				return onLine(b.line, "%v needs %s, but found %v", b.title, b.needs(), r.next)
			}
			return b.unbalanced(i, shape)
		}
		line := r.next.line
		shape.add(line)
		value, err := read()
		if err != nil {
			return err
		}
		if err := visit(int32(i/columns), int32(i%columns), value, line); err != nil {
			return err
		}
	}
	found := rows * columns
	for ; r.atNumber(); found++ {
		shape.add(r.next.line)
		if _, err := r.number(); err != nil {
			return err
		}
	}
	if found > rows*columns {
		return b.unbalanced(found, shape)
	}
	return nil
}

func (b block) unbalanced(found int, shape layout) error {
	message := fmt.Sprintf("%v needs %s, but has %d", b.title, b.needs(), found)
	shape.endLine()
	if b.rows != nil && shape.full > 0 && shape.oddLine != 0 {
		message += fmt.Sprintf("; line %d has %d", shape.oddLine, shape.oddCount)
	}
	return onLine(b.line, "%s", message)
}

// layout finds the line at fault in a matrix that is written with a row on each line, as most are.
type layout struct {
	width int
	// The current line has count numbers so far.
	line, count int
	// full counts the lines that hold a row exactly. The first that does not is oddLine.
	full, oddLine, oddCount int
}

func (l *layout) add(line int) {
	if line != l.line {
		l.endLine()
		l.line = line
	}
	l.count++
}

func (l *layout) endLine() {
	if l.count == l.width {
		l.full++
	} else if l.count > 0 && l.oddLine == 0 {
		l.oddLine, l.oddCount = l.line, l.count
	}
	l.count = 0
}
