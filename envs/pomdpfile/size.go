package pomdpfile

import (
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

// What reading takes, in bytes, with room for slices and maps to grow.
const (
	nameBytes = 48
	keyBytes  = 160
	cellBytes = 80
	rowBytes  = 320
)

// spend asks for memory in batches, because entries are many and small.
func (r *reader) spend(bytes int) error {
	const batch = 1 << 16
	r.credit -= bytes
	if r.credit >= 0 {
		return nil
	}
	wanted := batch - r.credit
	r.credit = batch
	return r.reserve(wanted)
}

func tooManyNames(kind string, line int) error {
	return gym.Errorf(tabular.ModelTooLarge, "line %d: a model may have %d %ss", line, tabular.MaxStates, kind)
}

// count adds to the values that the file stands for, which bounds the time that it takes as well as the memory.
func (r *reader) count(values, line int) error {
	r.values += values
	if r.values > tabular.MaxValues {
		return gym.Errorf(tabular.ModelTooLarge, "line %d: with its wildcards written out, a model may have %d values",
			line, tabular.MaxValues)
	}
	return nil
}
