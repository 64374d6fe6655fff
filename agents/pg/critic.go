package pg

import (
	"math/rand/v2"
	"slices"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/nn"
)

// chunk is the most samples in one pass, whose layers then stay in cache.
const chunk = 128

// minibatches goes through a rollout several times, in a new order each time.
type minibatches struct {
	random       *rand.Rand
	order        []int
	epochs, size int
}

func newMinibatches(random *gym.Stream, samples, epochs, size int) *minibatches {
	shuffler := rand.New(new(random.Split()))
	return &minibatches{shuffler, shuffler.Perm(samples), epochs, size}
}

// each calls add for the chunks of every minibatch, with the weight of a sample, and then step.
func (m *minibatches) each(add func(samples []int, weight float64), step func()) {
	for range m.epochs {
		m.random.Shuffle(len(m.order), func(i, j int) { m.order[i], m.order[j] = m.order[j], m.order[i] })
		for batch := range slices.Chunk(m.order, m.size) {
			for samples := range slices.Chunk(batch, chunk) {
				add(samples, 1/float64(len(batch)))
			}
			step()
		}
	}
}

// critic learns the value of an input.
type critic struct {
	*inputs
	parameters []float32
	pass       *nn.Pass
	adam       *nn.Adam
	batches    *minibatches
}

func newCritic(in *inputs, hidden []int, batches *minibatches, random *gym.Stream) *critic {
	network := nn.Network(slices.Concat([]int{in.width}, hidden, []int{1}))
	c := &critic{in, make([]float32, network.Size()), network.NewPass(min(chunk, batches.size)), nn.NewAdam(network.Size()), batches}
	network.Initialise(c.parameters, 0.1, random)
	return c
}

// value fills the rollout's values.
func (c *critic) value(r *rollout) {
	r.values = r.values[:0]
	for rows := range slices.Chunk(r.rows, c.pass.Input().Columns*r.width) {
		n := len(rows) / r.width
		for i := range n {
			c.load(c.pass.Input(), i, rows[i*r.width:][:r.width])
		}
		c.pass.Forward(c.parameters)
		for _, x := range c.pass.Output().Data[:n] {
			r.values = append(r.values, float64(x))
		}
	}
}

// fit descends the squared error of the rollout's returns.
func (c *critic) fit(r *rollout, rate, maxNorm float64) {
	c.batches.each(func(samples []int, weight float64) {
		for k, i := range samples {
			c.load(c.pass.Input(), k, r.row(i))
		}
		c.pass.Forward(c.parameters)
		values, slope := c.pass.Output().Data, c.pass.Slope().Data
		clear(slope)
		for k, i := range samples {
			slope[k] = float32(weight * (float64(values[k]) - r.returns[i]))
		}
		c.pass.Backward(c.adam.Gradient, c.parameters)
	}, func() { c.adam.Descend(c.parameters, rate, maxNorm) })
}
