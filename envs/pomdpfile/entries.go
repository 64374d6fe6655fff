package pomdpfile

import (
	"fmt"
	"strings"

	"github.com/peekgym/peekgym/internal/printed"
	"github.com/peekgym/peekgym/internal/settings"
)

// entry is the part of a T, O or R statement that comes before its numbers.
type entry struct {
	line int
	// words has the keyword and then the names, as they were typed.
	words [5]string
	// at has the action and whichever indices follow it. The first given of them are set.
	at    [4]int32
	given int
}

func (e *entry) String() string {
	shown := make([]string, e.given)
	for i := range shown {
		shown[i] = printed.Name(fmt.Sprintf("%.60s", e.words[i+1]))
	}
	return e.words[0] + ": " + strings.Join(shown, " : ")
}

func (r *reader) readEntry(keyword word) error {
	if err := r.colonAfter(keyword); err != nil {
		return err
	}
	if err := r.beginEntries(keyword.line); err != nil {
		return err
	}
	switch keyword.text {
	case "T":
		return r.readChances(keyword, r.transitions)
	case "O":
		return r.readChances(keyword, r.signals)
	}
	return r.readRewards(keyword)
}

// readIndices reads one or more names, with colons between them.
func (r *reader) readIndices(keyword word, kinds ...*names) (*entry, error) {
	r.entry = entry{line: keyword.line, words: [5]string{keyword.text}}
	e := &r.entry
	for _, kind := range kinds {
		w := r.take()
		index, err := kind.find(w)
		if err != nil {
			return nil, err
		}
		e.at[e.given] = index
		e.given++
		e.words[e.given] = w.text
		if !r.accept(":") {
			return e, nil
		}
	}
	// POMDPFiles.jl writes a colon before the value too.
	if !r.atNumber() {
		return nil, onLine(e.line, "%v must be followed by a number, not %v", e, r.next)
	}
	return e, nil
}

func (r *reader) readChances(keyword word, table *chances) error {
	e, err := r.readIndices(keyword, r.actions, r.states, table.columns)
	if err != nil {
		return err
	}
	if err := r.spend(rowBytes); err != nil {
		return err
	}
	key := rowKey{action: e.at[0], state: every}
	if e.given > 1 {
		key.state = e.at[1]
	}
	if e.given == 3 {
		return r.readNumbers(block{title: e, line: e.line}, r.probability, func(_, _ int32, p float64, _ int) error {
			table.set(key, e.at[2], p, e.line)
			return nil
		})
	}
	if !r.atNumber() && !r.atStatement() {
		return r.readPattern(e, table, key)
	}
	numbers := block{title: e, line: e.line, columns: table.columns}
	if e.given == 1 {
		numbers.rows = r.states
	}
	return r.readNumbers(numbers, r.probability, func(state, column int32, p float64, line int) error {
		if e.given == 1 {
			key.state = state
		}
		size := 0
		if column == 0 {
			table.set(key, every, 0, line)
			size += rowBytes
		}
		if p > 0 {
			table.set(key, column, p, line)
			size += cellBytes
		}
		return r.spend(size)
	})
}

// readPattern reads a word that stands for a row or a matrix.
func (r *reader) readPattern(e *entry, table *chances, key rowKey) error {
	w := r.take()
	switch w.text {
	case "uniform":
		table.set(key, every, 1/float64(table.columns.count()), e.line)
	case "identity":
		if table.columns.count() != r.states.count() {
			return onLine(w.line, "%v: identity needs as many observations as states", e)
		}
		table.replace(key, base{pattern: identity, line: e.line})
	case "reset":
		if table != r.transitions {
			return onLine(w.line, "%v: reset stands for a row of T only", e)
		}
		table.replace(key, base{pattern: reset, line: e.line})
	default:
		return onLine(w.line, "%v: expected a colon, numbers or a pattern: %s", e,
			settings.Unknown("pattern", w.text, []string{"uniform", "identity", "reset"}))
	}
	return nil
}

func (r *reader) readRewards(keyword word) error {
	e, err := r.readIndices(keyword, r.actions, r.states, r.states, r.observations)
	if err != nil {
		return err
	}
	if e.given == 1 {
		return onLine(e.line, "%v needs a colon and a state, but found %v", e, r.next)
	}
	numbers := block{title: e, line: e.line}
	if e.given < 4 {
		numbers.columns = r.observations
	}
	if e.given < 3 {
		numbers.rows = r.states
	}
	return r.readNumbers(numbers, r.number, func(next, observation int32, value float64, line int) error {
		key := rewardKey(e.at)
		if numbers.rows != nil {
			key[nextPlace] = next
		}
		if numbers.columns != nil {
			key[observationPlace] = observation
		}
		r.rewards.set(key, value, line)
		return r.spend(keyBytes)
	})
}
