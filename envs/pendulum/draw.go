package pendulum

import (
	"math"

	"github.com/peekgym/peekgym/render"
)

const length = 0.82

var pivot render.Point

// DrawStage implements render.Stager.
func (*Pendulum) DrawStage(c *render.Canvas) {
	c.Ring(render.Pale, 0.008, pivot, length)
	c.Line(render.Pale, 0.008, pivot, pivot.Towards(0, 0.97))
}

// Draw implements render.Drawer. The torque is an arrow round the pivot, half a turn long at most.
func (*Pendulum) Draw(c *render.Canvas, pen render.Pen, state []float64, control []float32) {
	c.Rod(pen, pivot, pivot.Towards(state[0], length), 0.11)
	if pen.Hollow {
		return
	}
	c.Disc(render.Paper, pivot, 0.022)
	if control != nil && math.Abs(float64(control[0])) > 0.1 {
		sweep := math.Copysign(0.2, float64(control[0])) + 1.35*float64(control[0])/maxTorque
		c.Arrow(render.Ink, 0.018, render.Arc(pivot, 0.22, state[0]+math.Pi-sweep, state[0]+math.Pi+sweep)...)
	}
}

// DrawRange implements render.Ranger.
func (*Pendulum) DrawRange(c *render.Canvas, sample, errors []float64) {
	c.Polygon(render.Faded(render.Orange, 0.25), append(render.Arc(pivot, length, sample[0]-errors[0], sample[0]+errors[0]), pivot)...)
}
