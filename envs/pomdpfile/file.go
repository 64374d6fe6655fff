// Package pomdpfile reads a partially observable Markov decision process in Cassandra's .pomdp format.
// It is given a file's content, and never opens a path.
package pomdpfile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

// Parse reads a model. A nil reserve never refuses.
func Parse(text []byte, reserve gym.Reserve) (*tabular.Hidden, error) {
	if reserve == nil {
		reserve = func(int) error { return nil }
	}
	words, err := newScanner(text, reserve)
	if err != nil {
		return nil, err
	}
	if words.atEnd() {
		return nil, errors.New("it is empty")
	}
	r := &reader{scanner: words, reserve: reserve, discount: 1, declared: map[string]int{}, rewards: new(rewards)}
	for !r.atEnd() {
		if err := r.readStatement(); err != nil {
			return nil, err
		}
	}
	return r.build()
}

// Recognises reports whether a text has the lines that only this format has, for one whose name does not say.
// A YAML model may have the same keys, but only nested: there they are further in than actions.
func Recognises(text []byte) bool {
	if !bytes.Contains(text, []byte("observations")) {
		return false
	}
	indents := map[string]int{}
	for line := range bytes.Lines(bytes.TrimPrefix(text, []byte("\ufeff"))) {
		key, _, found := bytes.Cut(line, []byte(":"))
		keyword := string(bytes.TrimSpace(key))
		if _, seen := indents[keyword]; found && !seen && slices.Contains(keywords, keyword) {
			indents[keyword] = bytes.Index(key, []byte(keyword))
		}
	}
	actions, hasActions := indents["actions"]
	observations, hasObservations := indents["observations"]
	_, hasTransitions := indents["T"]
	return hasActions && hasObservations && hasTransitions && observations <= actions
}

func onLine(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))
}
