// Package pg holds the policy-gradient agents, TRPO and PPO. They share one
// policy, one collector and one critic, and differ in the rule that moves the policy.
package pg

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/vec"
)

// longestBlind caps the age that a policy sees, so that a long blind stretch stays within what it has met.
const longestBlind = 32

// inputs turns an episode so far into a row for the network: the latest observation, and then,
// for each earlier decision from newest to oldest, its action and the observation that it answered.
type inputs struct {
	observation, action gym.Space
	// observed is the width of one observation, and width that of the whole row.
	observed, width int
	oldest          float32
	// A row is used as (row - shift) * scale.
	shift, scale []float32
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

func newInputs(task *gym.Task, history int) *inputs {
	in := &inputs{observation: task.Sight.Observation, action: task.Sight.Action, observed: encodedWidth(task.Sight.Observation)}
	in.oldest = float32(longestBlind + task.Sight.Delay)
	in.width = in.observed + history*(encodedWidth(in.action)+in.observed)
	return in
}

// encode writes a row of a space, and returns the rest of dst.
func (in *inputs) encode(dst []float32, space gym.Space, row []float32) []float32 {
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

// begin starts a row. Its history is the first observation, repeated, with actions of zeros.
func (in *inputs) begin(row, observation []float32) {
	clear(row)
	for rest := in.encode(row, in.observation, observation); len(rest) > 0; {
		rest = in.encode(rest[encodedWidth(in.action):], in.observation, observation)
	}
}

// advance moves a row on by one decision.
func (in *inputs) advance(row, action, observation []float32) {
	if in.width > in.observed {
		copy(row[in.observed+encodedWidth(in.action):], row)
		in.encode(row[in.observed:], in.action, action)
	}
	in.encode(row, in.observation, observation)
}

// load puts a row into a column of a batch.
func (in *inputs) load(batch vec.Matrix, column int, row []float32) {
	shift, scale, data := in.shift[:len(row)], in.scale[:len(row)], batch.Data[column:]
	for i, x := range row {
		data[i*batch.RowStride] = (x - shift[i]) * scale[i]
	}
}

// calibrate standardises the inputs that the given rows spread out. It leaves one-hot and constant ones as they are.
func (in *inputs) calibrate(rows []float32) {
	in.shift, in.scale = make([]float32, in.width), slices.Repeat([]float32{1}, in.width)
	column := make([]float64, len(rows)/in.width)
	for i := range in.width {
		binary := true
		for k := range column {
			column[k] = float64(rows[k*in.width+i])
			binary = binary && (column[k] == 0 || column[k] == 1)
		}
		if mean, deviation := stat.MeanStdDev(column, nil); !binary && deviation > 1e-6 {
			in.shift[i], in.scale[i] = float32(mean), float32(1/deviation)
		}
	}
}
