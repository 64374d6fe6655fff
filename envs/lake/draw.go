package lake

import (
	"math"

	"github.com/peekgym/peekgym/render"
)

// half is half a cell's side.
func (l *Lake) half() float64 {
	return min(0.96/float64(len(l.cells)/l.width), render.Wide/float64(l.width), 0.3)
}

func (l *Lake) centre(cell int) render.Point {
	return render.Point{X: l.half() * float64(2*(cell%l.width)+1-l.width), Y: l.half() * float64(len(l.cells)/l.width-1-2*(cell/l.width))}
}

// DrawStage implements render.Stager.
func (l *Lake) DrawStage(c *render.Canvas) {
	half := l.half()
	if half > 3*c.Pixel() {
		half -= c.Pixel()
	}
	for cell, kind := range l.cells {
		p, colour := l.centre(cell), render.Ice
		switch kind {
		case 'H':
			colour = render.Grey
		case 'G':
			colour = render.Ink
		}
		c.Box(colour, render.Point{X: p.X - half, Y: p.Y - half}, render.Point{X: p.X + half, Y: p.Y + half})
		label, ink := map[rune]string{'S': "start", 'H': "hole", 'G': "goal"}[kind], render.Paper
		if kind == 'S' {
			ink = render.Grey
		}
		if half > 0.1 {
			c.Text(ink, min(0.084, 0.6*half), render.Point{X: p.X, Y: p.Y - 0.75*half}, render.Centre, label)
		}
	}
}

// Draw implements render.Drawer. The arrow is the move that was intended.
func (l *Lake) Draw(c *render.Canvas, pen render.Pen, state []float64, control []float32) {
	p, radius := l.centre(int(state[0])), max(0.34*l.half(), 0.025)
	if c.Mark(pen, p, radius); control != nil && radius > 0.04 {
		heading := float64(control[0]+1) * math.Pi / 2
		c.Polygon(render.Paper, p.Towards(heading, 0.7*radius), p.Towards(heading+2.3, 0.6*radius), p.Towards(heading-2.3, 0.6*radius))
	}
}
