package pomdpfile

import (
	"math"
	"slices"
)

func (r *reader) readStart(keyword word) error {
	if err := r.need(keyword.line, "states"); err != nil {
		return err
	}
	if err := r.reserve(r.states.count() * cellBytes); err != nil {
		return err
	}
	exclude := r.accept("exclude")
	listed := exclude || r.accept("include")
	if err := r.colonAfter(keyword); err != nil {
		return err
	}
	switch {
	case listed:
		return r.readStartStates(keyword.line, exclude)
	case r.accept("uniform"):
		return nil
	case r.atStartVector():
		return r.readStartVector(keyword.line)
	}
	return r.readStartStates(keyword.line, false)
}

// atStartVector tells probabilities from one state that is given by its number.
func (r *reader) atStartVector() bool {
	if !r.atNumber() {
		return false
	}
	if !r.states.has(r.next) {
		return true
	}
	ahead := *r.scanner
	ahead.take()
	return isWhole(r.next.text) && ahead.atNumber()
}

func (r *reader) readStartVector(line int) error {
	r.start = make([]float64, r.states.count())
	err := r.readNumbers(block{title: "start", line: line, columns: r.states}, r.probability, func(_, state int32, p float64, _ int) error {
		r.start[state] = p
		return nil
	})
	if err != nil {
		return err
	}
	if sum := rescale(r.start); math.Abs(sum-1) > tolerance {
		return onLine(line, "start: the probabilities sum to %.7g, not 1", sum)
	}
	return nil
}

// readStartStates reads the states that are equally likely at the start, or those that are not among them.
func (r *reader) readStartStates(line int, exclude bool) error {
	if r.atStatement() {
		return onLine(line, "start names no state")
	}
	listed := make([]bool, r.states.count())
	all := false
	for !r.atStatement() {
		state, err := r.states.find(r.take())
		if err != nil {
			return err
		}
		if state == every {
			all = true
		} else {
			listed[state] = true
		}
	}
	r.start = make([]float64, len(listed))
	for state := range listed {
		if (all || listed[state]) != exclude {
			r.start[state] = 1
		}
	}
	if rescale(r.start) == 0 {
		return onLine(line, "start excludes every state")
	}
	return nil
}

func (r *reader) starts() []float64 {
	if r.start == nil {
		return slices.Repeat([]float64{1 / float64(r.states.count())}, r.states.count())
	}
	return r.start
}
