package neural

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/internal/nn"
)

// Flat is a tensor of one dimension, with a copy of the values.
func Flat(values []float32) agents.Tensor {
	return agents.Tensor{Shape: []int{len(values)}, Values: slices.Clone(values)}
}

// layerName uses the names of a PyTorch Sequential of Linear and Tanh modules.
func layerName(l int, part string) string { return fmt.Sprintf("network.%d.%s", 2*l, part) }

// Tensors returns the inputs' scales and a network. The weights are put in room, which is as long as the parameters.
func (in *Inputs) Tensors(network nn.Network, parameters, room []float32) agents.Tensors {
	tensors := agents.Tensors{"input.shift": Flat(in.Shift), "input.scale": Flat(in.Scale)}
	for l := range network.Layers() {
		layer, inputs := network.Layer(parameters, l), network[l]
		weight := network.Layer(room, l).Data[:0]
		var bias []float32
		for i := range layer.Rows {
			weight, bias = append(weight, layer.Row(i)[:inputs]...), append(bias, layer.Row(i)[inputs])
		}
		tensors[layerName(l, "weight")] = agents.Tensor{Shape: []int{layer.Rows, inputs}, Values: weight}
		tensors[layerName(l, "bias")] = Flat(bias)
	}
	return tensors
}

// Restore reads what Tensors returned into the inputs' scales and a network's parameters.
func (in *Inputs) Restore(tensors agents.Tensors, network nn.Network, parameters []float32) (failure error) {
	take := func(name string, shape ...int) []float32 {
		values, err := tensors.Take(name, shape...)
		failure = cmp.Or(failure, err)
		return values
	}
	in.Shift, in.Scale = take("input.shift", in.Width), take("input.scale", in.Width)
	for l := range network.Layers() {
		layer, inputs := network.Layer(parameters, l), network[l]
		weight, bias := take(layerName(l, "weight"), layer.Rows, inputs), take(layerName(l, "bias"), layer.Rows)
		for i := 0; i < layer.Rows && failure == nil; i++ {
			copy(layer.Row(i), weight[i*inputs:][:inputs])
			layer.Row(i)[inputs] = bias[i]
		}
	}
	return failure
}
