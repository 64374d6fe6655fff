package modelfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
	"github.com/peekgym/peekgym/internal/vec"
)

// A model of arrays is arraysMagic, a line of JSON, and little-endian arrays that each begin at a multiple of 8 bytes:
// the chances of starting, and for each action the fields of a [tabular.Table] in their order.
const (
	arraysMagic   = "peekgym arrays\n"
	arraysVersion = 1
	// A state travels as a float32, which counts this far.
	mostArrayStates = 1 << 24
)

type arraysHeader struct {
	Version int `json:"version"`
	States  int `json:"states"`
	// Names, if given, are the states'.
	Names   []string      `json:"names"`
	Actions []arrayAction `json:"actions"`
	// Terminal has the reward for entering each terminal state.
	Terminal map[int]float64 `json:"terminal"`
	Idle     *int            `json:"idle"`
	Discount float64         `json:"discount"`
	MaxTicks int             `json:"max_ticks"`
}

type arrayAction struct {
	Name     string `json:"name"`
	Outcomes int    `json:"outcomes"`
	// These say which of the optional arrays follow. Paid adds to the reward by state.
	Paid bool `json:"paid"`
	Ends bool `json:"ends"`
}

var errDamagedArrays = errors.New("its arrays are damaged")

// arrayReader takes arrays from the content where they lie.
type arrayReader struct {
	content []byte
	offset  int
	short   bool
}

func take[T any](r *arrayReader, count int) []T {
	size := len(vec.Bytes(make([]T, 1)))
	start := (r.offset + 7) &^ 7
	if count < 0 || count > (len(r.content)-start)/size || start > len(r.content) {
		r.short = true
		return nil
	}
	r.offset = start + count*size
	return vec.View[T](r.content[start:r.offset])
}

func parseArrays(content []byte, reserve gym.Reserve) (*tabular.Model, error) {
	line, _, _ := bytes.Cut(content[len(arraysMagic):], []byte{'\n'})
	h := arraysHeader{Discount: 1, MaxTicks: tabular.DefaultMaxTicks}
	if json.Unmarshal(line, &h) != nil {
		return nil, errDamagedArrays
	}
	if err := h.check(); err != nil {
		return nil, err
	}
	r := &arrayReader{content: content, offset: len(arraysMagic) + len(line) + 1}
	starts := take[float64](r, h.States)
	var tables []tabular.Table
	outcomes := 0
	for _, action := range h.Actions {
		tables = append(tables, r.table(h.States, action))
		outcomes += action.Outcomes
	}
	if r.short {
		return nil, errDamagedArrays
	}
	// This covers a mended copy of the tables, and what the sampler makes of them.
	if err := tabular.Reserve(reserve, h.States, len(h.Actions), outcomes); err != nil {
		return nil, err
	}
	return newArrayModel(&h).build(starts, tables)
}

func (r *arrayReader) table(states int, action arrayAction) tabular.Table {
	t := tabular.Table{
		First:  take[int32](r, states+1),
		Next:   take[int32](r, action.Outcomes),
		Chance: take[float64](r, action.Outcomes),
		Reward: take[float64](r, states),
	}
	if action.Paid {
		t.Paid = take[float64](r, action.Outcomes)
	}
	if action.Ends {
		t.Ends = make([]bool, 0)
		for _, flag := range take[byte](r, action.Outcomes) {
			t.Ends = append(t.Ends, flag != 0)
		}
	}
	return t
}

func (h *arraysHeader) check() error {
	if h.Version != arraysVersion {
		return fmt.Errorf("its arrays have format version %d, and this peekgym reads version %d", h.Version, arraysVersion)
	}
	outcomes := 0
	for _, action := range h.Actions {
		outcomes += min(action.Outcomes, math.MaxInt32)
	}
	switch {
	case h.States < 1 || len(h.Actions) < 1:
		return errors.New("a model needs at least one state and one action")
	case h.States > mostArrayStates || outcomes >= math.MaxInt32:
		return gym.Errorf(tabular.ModelTooLarge, "a model of arrays may have %d states and 2^31 transitions", mostArrayStates)
	case h.Names != nil && len(h.Names) != h.States:
		return fmt.Errorf("states has %d names, and the arrays have %d states", len(h.Names), h.States)
	case h.Idle != nil && (*h.Idle < 0 || *h.Idle >= len(h.Actions)) || h.MaxTicks < 0:
		return errDamagedArrays
	case h.Discount <= 0 || h.Discount > 1:
		return fmt.Errorf("discount must be above 0 and at most 1, not %g", h.Discount)
	}
	for state, reward := range h.Terminal {
		if state < 0 || state >= h.States || math.Abs(reward) > largestNumber {
			return fmt.Errorf("terminal: state %d must be one of the model's, with a reward within ±%g", state, largestNumber)
		}
	}
	return nil
}
