package gym

import (
	"reflect"
	"slices"

	"github.com/peekgym/peekgym/internal/vec"
)

// Columns lists the columns of a step's [Result], beside its observations. The wire, the clients and the
// conformance suite all read this list. Wide elements come first, so columns laid end to end stay aligned.
func (s *Spec) Columns() (all []Column) {
	add := func(wanted bool, column Column) {
		if wanted {
			all = append(all, column)
		}
	}
	const info, plain = true, false
	sensors := len(s.Sensors)
	for i, measure := range Measures {
		add(s.Totals, newColumn("total_"+measure, plain, 0, func(r *Result) *[]float64 { return r.Totals.Columns()[i] }))
	}
	add(s.Samples, newColumn("sample", plain, s.Variables, func(r *Result) *[]float64 { return &r.Sample }))
	add(s.Samples && s.Autoreset == SameStep, newColumn("final_sample", plain, s.Variables, func(r *Result) *[]float64 { return &r.FinalSample }))
	add(true, newColumn("reward", plain, 0, func(r *Result) *[]float64 { return &r.Reward }))
	add(s.Priced, newColumn("task_reward", info, 0, func(r *Result) *[]float64 { return &r.TaskReward }))
	add(s.Priced, newColumn("cost", info, 0, func(r *Result) *[]float64 { return &r.Cost }))
	add(s.MultiTick, newColumn("ticks", info, 0, func(r *Result) *[]int64 { return &r.Ticks }))
	add(s.MultiTick, newColumn("discount", info, 0, func(r *Result) *[]float64 { return &r.Discount }))
	add(true, newColumn("terminated", plain, 0, func(r *Result) *[]bool { return &r.Terminated }))
	add(true, newColumn("truncated", plain, 0, func(r *Result) *[]bool { return &r.Truncated }))
	add(s.Priced, newColumn("looked", info, 0, func(r *Result) *[]bool { return &r.Looked }))
	add(sensors > 0, newColumn("bought", info, sensors, func(r *Result) *[]bool { return &r.Bought }))
	add(s.Arrivals, newColumn("arrived", info, sensors, func(r *Result) *[]bool { return &r.Arrived }))
	add(s.Priced && s.Autoreset == NextStep, newColumn("stepped", plain, 0, func(r *Result) *[]bool { return &r.Stepped }))
	add(s.MultiTick, newColumn("cut_short", plain, 0, func(r *Result) *[]bool { return &r.CutShort }))
	return all
}

// Column is one named column of a [Result].
type Column struct {
	Name string
	// Info marks one that belongs in Gymnasium's info.
	Info bool
	// Width is the length of each lane's row, or 0 if a lane has a single value.
	Width int
	// Element is float64, int64 or bool.
	Element reflect.Type
	storage
}

// storage works on a column whatever its element.
type storage interface {
	// Place has a result keep so many lanes of the column in the given memory.
	Place(r *Result, memory []byte, lanes int)
	// Bytes returns the column's memory in a result.
	Bytes(r *Result) []byte
	// Values returns its slice, or if it has a Width a slice of rows. They share the result's memory.
	Values(r *Result) any
	// Fill is the reverse: decode is given a pointer to such values.
	Fill(r *Result, decode func(values any) error) error
	// clear zeroes some lanes.
	clear(r *Result, lanes []int32)
}

// Size is the bytes of so many lanes.
func (c Column) Size(lanes int) int { return lanes * max(c.Width, 1) * int(c.Element.Size()) }

func newColumn[T float64 | int64 | bool](name string, info bool, width int, in func(*Result) *[]T) Column {
	return Column{name, info, width, reflect.TypeFor[T](), &stored[T]{in, width}}
}

type stored[T any] struct {
	in    func(*Result) *[]T
	width int
}

func (s *stored[T]) Place(r *Result, memory []byte, lanes int) {
	*s.in(r) = vec.View[T](memory)[:lanes*max(s.width, 1)]
}

func (s *stored[T]) Bytes(r *Result) []byte { return vec.Bytes(*s.in(r)) }

func (s *stored[T]) Values(r *Result) any {
	if s.width == 0 {
		return *s.in(r)
	}
	return slices.Collect(slices.Chunk(*s.in(r), s.width))
}

func (s *stored[T]) Fill(r *Result, decode func(values any) error) error {
	if s.width == 0 {
		return decode(s.in(r))
	}
	var rows [][]T
	err := decode(&rows)
	copy(*s.in(r), slices.Concat(rows...))
	return err
}

func (s *stored[T]) clear(r *Result, lanes []int32) {
	var zero T
	values, width := *s.in(r), max(s.width, 1)
	for _, lane := range lanes {
		for i := range width {
			values[int(lane)*width+i] = zero
		}
	}
}
