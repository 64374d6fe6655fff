package nn

import (
	"math"

	"github.com/peekgym/peekgym/internal/memory"
	"github.com/peekgym/peekgym/internal/vec"
)

// Adam is Kingma and Ba's optimiser.
type Adam struct {
	// Gradient is for the caller to add to.
	Gradient     []float32
	mean, square []float32
	steps        float64
}

// NewAdam makes an optimiser for so many parameters.
func NewAdam(size int) *Adam {
	return &Adam{Gradient: memory.Make[float32](size), mean: memory.Make[float32](size), square: memory.Make[float32](size)}
}

// AdamFootprint is the bytes of an optimiser for so many parameters.
func AdamFootprint(size int) int { return 3 * 4 * size }

// Parts points to its variables, for a checkpoint.
func (a *Adam) Parts() []any { return []any{&a.Gradient, &a.mean, &a.square, &a.steps} }

// Descend takes a step against the gradient, shortened to at most the given norm, and clears it.
func (a *Adam) Descend(parameters []float32, rate, maxNorm float64) {
	const meanDecay, squareDecay, epsilon = 0.9, 0.999, 1e-8
	// A moment left to decay would become subnormal, on which processors are very slow.
	const floor = 1e-15
	a.steps++
	shrink := float32(min(1, maxNorm/math.Sqrt(float64(vec.Dot(a.Gradient, a.Gradient)))))
	step := float32(rate * math.Sqrt(1-math.Pow(squareDecay, a.steps)) / (1 - math.Pow(meanDecay, a.steps)))
	gradient, mean, square := a.Gradient[:len(parameters)], a.mean[:len(parameters)], a.square[:len(parameters)]
	for i := range parameters {
		g := shrink*gradient[i] + floor
		m, v := meanDecay*mean[i]+(1-meanDecay)*g, squareDecay*square[i]+(1-squareDecay)*g*g
		mean[i], square[i] = m, v
		parameters[i] -= step * m / (float32(math.Sqrt(float64(v))) + epsilon)
	}
	clear(gradient)
}
