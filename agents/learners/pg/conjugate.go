package pg

import (
	"github.com/peekgym/peekgym/internal/memory"
	"github.com/peekgym/peekgym/internal/vec"
)

// conjugateGradient approximates the x for which A·x is b. Its caller multiplies each direction by A.
type conjugateGradient struct {
	x, residual, direction []float32
	// size is the residual's squared length.
	size       float32
	iterations int
}

func newConjugateGradient(n int) *conjugateGradient {
	return &conjugateGradient{x: memory.Make[float32](n), residual: memory.Make[float32](n), direction: memory.Make[float32](n)}
}

func (g *conjugateGradient) parts() []any {
	return []any{&g.x, &g.residual, &g.direction, &g.size, &g.iterations}
}

func (g *conjugateGradient) start(b []float32) {
	clear(g.x)
	copy(g.residual, b)
	copy(g.direction, b)
	g.size, g.iterations = vec.Dot(b, b), 0
}

func (g *conjugateGradient) goesOn(iterations int) bool {
	return g.iterations < iterations && g.size > 1e-12
}

// iterate takes A·direction.
func (g *conjugateGradient) iterate(product []float32) {
	step := g.size / vec.Dot(g.direction, product)
	vec.AddScaled(g.x, step, g.direction)
	vec.AddScaled(g.residual, -step, product)
	next := vec.Dot(g.residual, g.residual)
	vec.Scale(g.direction, next/g.size)
	vec.AddScaled(g.direction, 1, g.residual)
	g.size = next
	g.iterations++
}
