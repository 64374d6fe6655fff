// Package pomdpfile reads a partially observable Markov decision process in Cassandra's .pomdp format.
// It is given a file's content, and never opens a path.
package pomdpfile

import (
	"errors"
	"fmt"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

// File is a model that has been read and checked.
type File struct {
	model  *tabular.Model
	signal *tabular.Readings
}

// Parse reads a model. A nil reserve never refuses.
func Parse(text []byte, reserve gym.Reserve) (*File, error) {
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
	r := &reader{scanner: words, reserve: reserve, discount: 1, declared: map[string]int{}}
	for !r.atEnd() {
		if err := r.readStatement(); err != nil {
			return nil, err
		}
	}
	return r.build()
}

// Partial returns the task as a planner on beliefs sees it.
func (f *File) Partial() *tabular.Partial {
	return &tabular.Partial{Model: f.model, Shown: f.model.States, Signal: f.signal}
}

func onLine(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))
}
