// Package nn is a small multilayer perceptron with tanh units, and what trains it.
//
// A batch has a row for each feature and a column for each sample, so that the vector
// kernels run along samples whatever the layers' sizes. Each layer's input ends in a
// row of ones, which makes its bias the last column of its weights.
package nn

import (
	"math"
	"slices"

	"github.com/peekgym/peekgym/internal/memory"
	"github.com/peekgym/peekgym/internal/rng"
	"github.com/peekgym/peekgym/internal/vec"
)

// Network is the sizes of the layers, from input to output. Its parameters are a
// flat slice, so that gradients, directions and optimisers are too.
type Network []int

// Size is the number of parameters.
func (n Network) Size() (size int) {
	for l := range n.Layers() {
		size += n[l+1] * (n[l] + 1)
	}
	return size
}

// Layers is the number of weight matrices.
func (n Network) Layers() int { return len(n) - 1 }

// Layer views a layer's part of some parameters: a row for each output.
func (n Network) Layer(parameters []float32, l int) vec.Matrix {
	return vec.RowMajor(parameters[n[:l+1].Size():], n[l+1], n[l]+1)
}

// Initialise draws weights that keep the scale of their inputs, but shrinks the last layer's by gain.
func (n Network) Initialise(parameters []float32, gain float64, random *rng.Stream) {
	for l := range n.Layers() {
		layer, scale := n.Layer(parameters, l), 1/math.Sqrt(float64(n[l]))
		if l == n.Layers()-1 {
			scale *= gain
		}
		for i := range layer.Rows {
			for j := range n[l] {
				layer.Row(i)[j] = float32(scale * random.Normal())
			}
		}
	}
}

// Pass holds one batch's way through a network.
type Pass struct {
	Network
	// values has each layer's input, and then the output; slopes has the same shapes, without the ones.
	values, slopes []vec.Matrix
	spare          []float32
}

func roundUp(samples int) int { return (samples + vec.Lanes - 1) / vec.Lanes * vec.Lanes }

// PassFootprint is the bytes of a pass for so many samples.
func (n Network) PassFootprint(samples int) int {
	rows := n[0] + 1 + slices.Max(n[1:])
	for _, size := range n[1:] {
		rows += 2*size + 1
	}
	return 4 * rows * roundUp(samples)
}

// NewPass makes room for a batch. It rounds the number of samples up; the columns added are like any other.
func (n Network) NewPass(samples int) *Pass {
	samples = roundUp(samples)
	room := memory.Make[float32](n.PassFootprint(samples) / 4)
	matrix := func(rows int) vec.Matrix {
		m := vec.RowMajor(room, rows, samples)
		room = room[len(m.Data):]
		return m
	}
	p := &Pass{Network: n, spare: matrix(slices.Max(n[1:])).Data}
	for l, size := range n {
		values := matrix(size + 1)
		for i := range samples {
			values.Row(size)[i] = 1
		}
		p.values, p.slopes = append(p.values, values), append(p.slopes, matrix(size*min(l, 1)))
	}
	return p
}

func (p *Pass) units(l int) vec.Matrix {
	return vec.RowMajor(p.values[l].Data, p.Network[l], p.values[l].Columns)
}

// Input is for the caller to fill.
func (p *Pass) Input() vec.Matrix { return p.units(0) }

// Output is the result of Forward.
func (p *Pass) Output() vec.Matrix { return p.units(p.Layers()) }

// Slope is a change in the output: Backward reads it, and Tangent writes it.
func (p *Pass) Slope() vec.Matrix { return p.slopes[p.Layers()] }

// Forward computes the output.
func (p *Pass) Forward(parameters []float32) {
	for l := range p.Layers() {
		vec.Product(p.units(l+1), p.Layer(parameters, l), p.values[l])
		if l+1 < p.Layers() {
			vec.Tanh(p.units(l + 1).Data)
		}
	}
}

func withoutBias(layer vec.Matrix) vec.Matrix {
	layer.Columns--
	return layer
}

// Backward adds to gradient that of a loss whose gradient at the output is Slope. It follows a Forward.
func (p *Pass) Backward(gradient, parameters []float32) {
	for l := p.Layers() - 1; l >= 0; l-- {
		vec.AddDots(p.Layer(gradient, l), p.slopes[l+1], p.values[l])
		if l > 0 {
			vec.Product(p.slopes[l], withoutBias(p.Layer(parameters, l)).T(), p.slopes[l+1])
			vec.TanhSlope(p.slopes[l].Data, p.values[l].Data)
		}
	}
}

// Tangent sets Slope to the output's rate of change as the parameters move in a direction. It follows a Forward.
func (p *Pass) Tangent(direction, parameters []float32) {
	for l := range p.Layers() {
		change := p.slopes[l+1]
		vec.Product(change, p.Layer(direction, l), p.values[l])
		if l > 0 {
			carried := vec.RowMajor(p.spare, change.Rows, change.Columns)
			vec.Product(carried, withoutBias(p.Layer(parameters, l)), p.slopes[l])
			vec.AddScaled(change.Data, 1, carried.Data)
		}
		if l+1 < p.Layers() {
			vec.TanhSlope(change.Data, p.values[l+1].Data)
		}
	}
}

// InputSlope sets dst to the gradient, at the last dst.Rows inputs, of a loss whose gradient at the output is Slope. It follows a Forward.
func (p *Pass) InputSlope(dst vec.Matrix, parameters []float32) {
	for l := p.Layers() - 1; l > 0; l-- {
		vec.Product(p.slopes[l], withoutBias(p.Layer(parameters, l)).T(), p.slopes[l+1])
		vec.TanhSlope(p.slopes[l].Data, p.values[l].Data)
	}
	weights := withoutBias(p.Layer(parameters, 0))
	weights.Data, weights.Columns = weights.Data[weights.Columns-dst.Rows:], dst.Rows
	vec.Product(dst, weights.T(), p.slopes[1])
}
