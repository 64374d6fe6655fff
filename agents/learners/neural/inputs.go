// Package neural holds what the learners with networks share: a network's inputs, and its form in a policy's file.
package neural

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/vec"
)

// longestBlind caps the age that a policy sees, so that a long blind stretch stays within what it has met.
const longestBlind = 32

// Inputs turns an episode so far into a row for the network: the latest observation, and then,
// for each earlier decision from newest to oldest, its action and the observation that it answered.
type Inputs struct {
	Observation, Action gym.Space
	// observed is the width of one observation, and Width that of the whole row.
	observed, Width int
	oldest          float32
	// A row is used as (row - Shift) * Scale.
	Shift, Scale []float32
}

// oneHot reports whether a field is a choice among unordered values.
func oneHot(space gym.Space, f gym.Field) bool { return !space.Continuous() && f.Role == "" }

func encodedWidth(space gym.Space) (width int) {
	for _, f := range space.Fields {
		if oneHot(space, f) {
			width += f.Count()
		} else {
			width++
		}
	}
	return width
}

// NewInputs lays out rows that hold so many earlier decisions. Calibrate or Restore must come before Load.
func NewInputs(task *gym.Task, history int) *Inputs {
	in := &Inputs{Observation: task.Sight.Observation, Action: task.Sight.Action, observed: encodedWidth(task.Sight.Observation)}
	in.oldest = float32(longestBlind + task.Sight.Delay)
	in.Width = in.observed + history*(encodedWidth(in.Action)+in.observed)
	return in
}

// encode writes a row of a space, and returns the rest of dst.
func (in *Inputs) encode(dst []float32, space gym.Space, row []float32) []float32 {
	for i, f := range space.Fields {
		switch {
		case oneHot(space, f):
			clear(dst[:f.Count()])
			dst[int(row[i])] = 1
			dst = dst[f.Count():]
		case f.Role == gym.RoleAge:
			dst[0] = min(row[i], in.oldest)
			dst = dst[1:]
		default:
			dst[0] = row[i]
			dst = dst[1:]
		}
	}
	return dst
}

// Begin starts a row. Its history is the first observation, repeated, with actions of zeros.
func (in *Inputs) Begin(row, observation []float32) {
	clear(row)
	for rest := in.encode(row, in.Observation, observation); len(rest) > 0; {
		rest = in.encode(rest[encodedWidth(in.Action):], in.Observation, observation)
	}
}

// Advance moves a row on by one decision.
func (in *Inputs) Advance(row, action, observation []float32) {
	if in.Width > in.observed {
		copy(row[in.observed+encodedWidth(in.Action):], row)
		in.encode(row[in.observed:], in.Action, action)
	}
	in.encode(row, in.Observation, observation)
}

// Load puts a row into a column of a batch.
func (in *Inputs) Load(batch vec.Matrix, column int, row []float32) {
	shift, scale, data := in.Shift[:len(row)], in.Scale[:len(row)], batch.Data[column:]
	for i, x := range row {
		data[i*batch.RowStride] = (x - shift[i]) * scale[i]
	}
}

// Calibrate standardises the inputs that the given rows spread out. It leaves one-hot and constant ones as they are.
func (in *Inputs) Calibrate(rows []float32) {
	in.Shift, in.Scale = make([]float32, in.Width), slices.Repeat([]float32{1}, in.Width)
	column := make([]float64, len(rows)/in.Width)
	for i := range in.Width {
		binary := true
		for k := range column {
			column[k] = float64(rows[k*in.Width+i])
			binary = binary && (column[k] == 0 || column[k] == 1)
		}
		if mean, deviation := stat.MeanStdDev(column, nil); !binary && deviation > 1e-6 {
			in.Shift[i], in.Scale[i] = float32(mean), float32(1/deviation)
		}
	}
}

// CapAge makes all ages from oldest on look alike.
func (in *Inputs) CapAge(oldest int) { in.oldest = float32(oldest) }
