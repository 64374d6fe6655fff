package nn_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/internal/nn"
	"github.com/peekgym/peekgym/internal/rng"
	"github.com/peekgym/peekgym/internal/vec"
)

var networks = []nn.Network{{3, 2}, {1, 4, 1}, {3, 9, 5, 2}}

func randomise(values []float32, random *rng.Stream) []float32 {
	for i := range values {
		values[i] = float32(random.Signed())
	}
	return values
}

// forward runs a network with random parameters on a random batch.
func forward(network nn.Network, random *rng.Stream) (*nn.Pass, []float32) {
	parameters := randomise(make([]float32, network.Size()), random)
	pass := network.NewPass(11)
	for row := range pass.Input().Rows {
		randomise(pass.Input().Row(row), random)
	}
	pass.Forward(parameters)
	return pass, parameters
}

func column(m vec.Matrix, sample int) (values []float64) {
	for row := range m.Rows {
		values = append(values, float64(m.Row(row)[sample]))
	}
	return values
}

// textbook is the network on one sample in float64, with its parameters moved some way in a direction.
func textbook(network nn.Network, input []float64, parameters, direction []float32, way float64) []float64 {
	next := 0
	for layer, size := range network[1:] {
		output := make([]float64, size)
		for i := range output {
			for _, x := range append(slices.Clone(input), 1) {
				output[i] += x * (float64(parameters[next]) + way*float64(direction[next]))
				next++
			}
			if layer < len(network)-2 {
				output[i] = math.Tanh(output[i])
			}
		}
		input = output
	}
	return input
}

// centralDifference is the rate at which a sample's output changes in a direction.
func centralDifference(pass *nn.Pass, sample int, parameters, direction []float32) []float64 {
	const h = 1e-5
	input := column(pass.Input(), sample)
	rates := textbook(pass.Network, input, parameters, direction, h)
	for i, behind := range textbook(pass.Network, input, parameters, direction, -h) {
		rates[i] = (rates[i] - behind) / (2 * h)
	}
	return rates
}

func TestForwardIsTheTextbooksPerceptron(t *testing.T) {
	random := rng.Stream(1)
	for _, network := range networks {
		pass, parameters := forward(network, &random)
		for sample := range pass.Input().Columns {
			want := textbook(network, column(pass.Input(), sample), parameters, parameters, 0)
			require.InDeltaSlice(t, want, column(pass.Output(), sample), 1e-5, "%v", network)
		}
	}
}

func TestTangentMatchesFiniteDifferences(t *testing.T) {
	random := rng.Stream(2)
	for _, network := range networks {
		pass, parameters := forward(network, &random)
		direction := randomise(make([]float32, network.Size()), &random)
		pass.Tangent(direction, parameters)
		for sample := range pass.Input().Columns {
			require.InDeltaSlice(t, centralDifference(pass, sample, parameters, direction), column(pass.Slope(), sample), 1e-4, "%v", network)
		}
	}
}

func TestBackwardAddsWhatFiniteDifferencesGive(t *testing.T) {
	random := rng.Stream(3)
	for _, network := range networks {
		pass, parameters := forward(network, &random)
		randomise(pass.Slope().Data, &random)
		before := randomise(make([]float32, network.Size()), &random)
		gradient := slices.Clone(before)
		pass.Backward(gradient, parameters)
		for p := range parameters {
			axis := make([]float32, len(parameters))
			axis[p] = 1
			want := float64(before[p])
			for sample := range pass.Input().Columns {
				for output, rate := range centralDifference(pass, sample, parameters, axis) {
					want += rate * float64(pass.Slope().Row(output)[sample])
				}
			}
			require.InDelta(t, want, gradient[p], 1e-4, "parameter %d of %v", p, network)
		}
	}
}

func TestAdamTakesTheStepsWorkedOutByHand(t *testing.T) {
	adam := nn.NewAdam(3)
	parameters := []float32{1, 1, 1}

	// The corrected moments are g and g², so the first step is the rate times the sign.
	copy(adam.Gradient, []float32{2, -0.5, 0})
	adam.Descend(parameters, 0.1, math.Inf(1))
	assert.InDeltaSlice(t, []float32{0.9, 1.1, 1}, parameters, 1e-6)
	assert.Equal(t, []float32{0, 0, 0}, adam.Gradient)

	// First:  m = 0.08 / 0.19,   v = 0.004996 / 0.001999,   so m/√v = 0.266337.
	// Second: m = -0.095 / 0.19, v = 0.00049975 / 0.001999, so m/√v = -1.
	copy(adam.Gradient, []float32{-1, -0.5, 0})
	adam.Descend(parameters, 0.1, math.Inf(1))
	assert.InDeltaSlice(t, []float32{0.8733663, 1.2, 1}, parameters, 1e-6)
}

func TestAdamShortensOnlyALongGradient(t *testing.T) {
	descend := func(maxNorm float64, gradients ...[]float32) []float32 {
		adam := nn.NewAdam(2)
		parameters := make([]float32, 2)
		for _, gradient := range gradients {
			copy(adam.Gradient, gradient)
			adam.Descend(parameters, 0.1, maxNorm)
		}
		return parameters
	}
	short := []float32{-1, 0.5}
	assert.InDeltaSlice(t, descend(math.Inf(1), []float32{3, 4}, short), descend(5, []float32{30, 40}, short), 1e-6)
}
