package pg

import (
	"slices"

	"github.com/peekgym/peekgym/agents/learners/neural"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/memory"
	"github.com/peekgym/peekgym/internal/nn"
)

// critic learns the value of an input.
type critic struct {
	*neural.Inputs
	*descent
	pass *nn.Pass
}

func criticNetwork(width int, hidden []int) nn.Network {
	return slices.Concat([]int{width}, hidden, []int{1})
}

func newCritic(in *neural.Inputs, s *Settings) *critic {
	network := criticNetwork(in.Width, s.Hidden)
	return &critic{in, s.newDescent(memory.Make[float32](network.Size())), network.NewPass(s.descentChunk())}
}

func (c *critic) start(random *gym.Stream) {
	c.descent.start(random)
	c.pass.Initialise(c.parameters, 0.1, random)
	sharpen(c.pass.Network, c.parameters, c.settings.Sharpness)
}

func (c *critic) parts() []any { return append(c.descent.parts(), &c.parameters) }

// value adds a chunk to the rollout's values, and reports whether every row has one.
func (c *critic) value(r *rollout) (finished bool) {
	first := len(r.values)
	left := len(r.rows)/r.width - first
	count := min(left, c.pass.Input().Columns)
	for k := range count {
		c.Load(c.pass.Input(), k, r.row(first+k))
	}
	c.pass.Forward(c.parameters)
	for _, x := range c.pass.Output().Data[:count] {
		r.values = append(r.values, float64(x))
	}
	return count == left
}

// fit does a chunk of the descent of the squared error of the rollout's returns.
func (c *critic) fit(r *rollout, rate float64) (finished bool) {
	samples, weight := c.nextChunk()
	for k, i := range samples {
		c.Load(c.pass.Input(), k, r.row(i))
	}
	c.pass.Forward(c.parameters)
	values, slope := c.pass.Output().Data, c.pass.Slope().Data
	clear(slope)
	for k, i := range samples {
		slope[k] = float32(weight * (float64(values[k]) - r.returns[i]))
	}
	c.pass.Backward(c.adam.Gradient, c.parameters)
	return c.finishChunk(rate)
}
