package replay

import (
	"math"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/memory"
	"github.com/peekgym/peekgym/internal/nn"
	"github.com/peekgym/peekgym/internal/vec"
)

// maxNorm is the longest gradient that Adam is given.
const maxNorm = 10

// critic has a value for each choice, and a target network that follows it slowly.
// If the network has one more output, that is added to every value (Wang et al. 2016).
type critic struct {
	*nn.Pass
	choices            int
	parameters, target []float32
	adam               *nn.Adam
}

func newCritic(network nn.Network, parameters []float32, choices, batch int) *critic {
	return &critic{network.NewPass(batch), choices, parameters, memory.Make[float32](len(parameters)), nn.NewAdam(len(parameters))}
}

// criticFootprint leaves out the parameters.
func criticFootprint(network nn.Network, batch int) int {
	return network.PassFootprint(batch) + 4*network.Size() + nn.AdamFootprint(network.Size())
}

func (c *critic) parts() []any { return append(c.adam.Parts(), &c.parameters, &c.target) }

func (c *critic) start(random *gym.Stream) {
	initialise(c.Network, c.parameters, random)
	copy(c.target, c.parameters)
}

func (c *critic) duels() bool { return c.Network[c.Layers()] > c.choices }

// evaluate leaves the values in Output. The input is the given matrices, one below another.
func (c *critic) evaluate(parameters []float32, inputs ...vec.Matrix) {
	rest := c.Input().Data
	for _, input := range inputs {
		rest = rest[copy(rest, input.Data):]
	}
	c.Forward(parameters)
	if output := c.Output(); c.duels() {
		for k := range c.choices {
			vec.AddScaled(output.Row(k), 1, output.Row(c.choices))
		}
	}
}

// addSlope adds to the loss's gradient at one value.
func (c *critic) addSlope(slopes vec.Matrix, choice, column int, slope float64) {
	slopes.Data[choice*slopes.RowStride+column] += float32(slope)
	if slopes.Rows > c.choices {
		slopes.Data[c.choices*slopes.RowStride+column] += float32(slope)
	}
}

// addGradient is that of half the weighted squared error of the given choices' values. It adds the errors to the batch's.
func (c *critic) addGradient(x *batch, choices []int, targets []float64) {
	c.evaluate(c.parameters, x.before, x.levels)
	output, slopes := c.Output(), c.Slope()
	clear(slopes.Data)
	for i, choice := range choices {
		miss := at(output, choice, i) - targets[i]
		x.errors[i] += math.Abs(miss)
		c.addSlope(slopes, choice, i, x.weights[i]*miss)
	}
	c.Backward(c.adam.Gradient, c.parameters)
}

// fit takes one step towards the targets, and moves the target network after it.
func (c *critic) fit(x *batch, choices []int, targets []float64, rate, tau float64) {
	c.addGradient(x, choices, targets)
	c.adam.Descend(c.parameters, rate, maxNorm)
	vec.Scale(c.target, float32(1-tau))
	vec.AddScaled(c.target, float32(tau), c.parameters)
}

// rescale turns each value v of both networks into factor·v + shift.
func (c *critic) rescale(factor, shift float64) {
	first := 0
	if c.duels() {
		first = c.choices
	}
	for _, parameters := range [][]float32{c.parameters, c.target} {
		last := c.Layer(parameters, c.Layers()-1)
		vec.Scale(last.Data, float32(factor))
		for k := first; k < last.Rows; k++ {
			last.Row(k)[last.Columns-1] += float32(shift)
		}
	}
}

// units are those of some critics' outputs. They follow the targets' mean and spread, so that one
// step size suits any rewards, even those that the warm-up never met (van Hasselt et al. 2016).
type units struct{ mean, spread, leastSpread float64 }

func (u *units) value(output float64) float64 { return u.mean + u.spread*output }

// standardise moves the units towards some targets, without changing the critics' values, and then puts the targets in those units.
func (u *units) standardise(targets []float64, critics ...*critic) {
	const rate = 0.02
	var first, second float64
	for _, target := range targets {
		first += target - u.mean
		second += (target - u.mean) * (target - u.mean)
	}
	n, old := float64(len(targets)), *u
	u.mean += rate * first / n
	u.spread = max(math.Sqrt((1-rate)*u.spread*u.spread+rate*second/n), u.leastSpread)
	for _, c := range critics {
		c.rescale(old.spread/u.spread, (old.mean-u.mean)/u.spread)
	}
	for i := range targets {
		targets[i] = (targets[i] - u.mean) / u.spread
	}
}

// initialise also spreads the biases. Without them a tanh network is an odd function, and slow to learn any other.
func initialise(network nn.Network, parameters []float32, random *gym.Stream) {
	const lastGain, innerGain, firstBias, innerBias = 0.01, 1.5, 1, 0.2
	network.Initialise(parameters, lastGain, random)
	for l := range network.Layers() - 1 {
		layer, bias := network.Layer(parameters, l), float64(firstBias)
		if l > 0 {
			vec.Scale(layer.Data, innerGain)
			bias = innerBias
		}
		for i := range layer.Rows {
			layer.Row(i)[layer.Columns-1] = float32(bias * random.Normal())
		}
	}
}
