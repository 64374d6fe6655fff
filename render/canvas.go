// Package render draws a task's truth beside what its agent last saw. One pure Go
// rasteriser feeds Python's frames, GIFs and the window.
//
// Dynamics draw only a state, by being a [Drawer]. The ghost of the last sample,
// the timeline and the totals are drawn here, for every task.
package render

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"

	"git.sr.ht/~sbinet/gg"
)

// The theme. Blue and orange stay distinct for every common kind of colour blindness, and shapes repeat what they say.
var (
	Paper  = color.NRGBA{255, 255, 255, 255}
	Ink    = color.NRGBA{38, 42, 51, 255}
	Grey   = color.NRGBA{128, 134, 145, 255}
	Pale   = color.NRGBA{226, 230, 236, 255}
	Ice    = color.NRGBA{232, 243, 251, 255}
	Blue   = color.NRGBA{0, 114, 178, 255}
	Orange = color.NRGBA{230, 140, 0, 255}
	Green  = color.NRGBA{0, 140, 100, 255}
)

// Faded returns a colour with the given opacity.
func Faded(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(255 * min(max(opacity, 0), 1))
	return c
}

// Pen is how a state is drawn: solid for the truth, and hollow and larger for the last sample.
type Pen struct {
	Colour color.NRGBA
	Hollow bool
}

// Drawer is dynamics that can draw a state. The control is the latest tick's; it is nil for a sample and at a start.
type Drawer interface {
	Draw(c *Canvas, pen Pen, state []float64, control []float32)
}

// Stager is a Drawer with a backdrop.
type Stager interface{ DrawStage(c *Canvas) }

// Ranger is a Drawer that can show where the truth may be, given a sample and the largest error in each variable.
type Ranger interface {
	DrawRange(c *Canvas, sample, errors []float64)
}

// Canvas draws in stage units: y runs from -1 at the bottom to 1 at the top, and x from -Wide to Wide.
type Canvas struct {
	paths  *gg.Context
	pixels *image.RGBA
	// unit is the pixels in one stage unit, and x and y are the origin's.
	unit, x, y float64
	glyphs     glyphs
}

// NewCanvas returns a blank picture of so many pixels, with unit of them to a stage unit and the origin at its top left.
func NewCanvas(width, height int, unit float64) (*Canvas, *image.RGBA) {
	pixels := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.Draw(pixels, pixels.Rect, image.NewUniform(Paper), image.Point{}, draw.Src)
	return &Canvas{paths: gg.NewContextForRGBA(pixels), pixels: pixels, unit: unit, glyphs: glyphs{}}, pixels
}

// Wide is half the stage's width.
const Wide = 1.4

// Point is a place on the stage.
type Point struct{ X, Y float64 }

// Towards returns the point at a distance from p, at an angle anticlockwise from straight up.
func (p Point) Towards(angle, distance float64) Point {
	return Point{p.X - distance*math.Sin(angle), p.Y + distance*math.Cos(angle)}
}

func (c *Canvas) place(p Point) (x, y float64) { return c.x + p.X*c.unit, c.y - p.Y*c.unit }

// Pixel is the size of one pixel.
func (c *Canvas) Pixel() float64 { return 1 / c.unit }

func (c *Canvas) trace(points []Point) {
	for _, p := range points {
		c.paths.LineTo(c.place(p))
	}
}

func (c *Canvas) fill(colour color.NRGBA) {
	c.paths.SetColor(colour)
	c.paths.Fill()
}

func (c *Canvas) stroke(colour color.NRGBA, width float64) {
	c.paths.SetColor(colour)
	c.paths.SetLineWidth(width * c.unit)
	c.paths.Stroke()
}

// Line joins points, with round ends.
func (c *Canvas) Line(colour color.NRGBA, width float64, points ...Point) {
	c.trace(points)
	c.stroke(colour, width)
}

// Polygon fills the shape that the points bound.
func (c *Canvas) Polygon(colour color.NRGBA, points ...Point) {
	c.trace(points)
	c.fill(colour)
}

// Disc fills a circle.
func (c *Canvas) Disc(colour color.NRGBA, centre Point, radius float64) {
	x, y := c.place(centre)
	c.paths.DrawCircle(x, y, radius*c.unit)
	c.fill(colour)
}

// Ring outlines a circle.
func (c *Canvas) Ring(colour color.NRGBA, width float64, centre Point, radius float64) {
	x, y := c.place(centre)
	c.paths.DrawCircle(x, y, radius*c.unit)
	c.stroke(colour, width)
}

// Box fills an upright rectangle, given two corners. Its edges fall on pixels, so they are sharp.
func (c *Canvas) Box(colour color.NRGBA, a, b Point) {
	x0, y0 := c.place(a)
	x1, y1 := c.place(b)
	box := image.Rect(int(math.Round(x0)), int(math.Round(y0)), int(math.Round(x1)), int(math.Round(y1)))
	draw.Draw(c.pixels, box, image.NewUniform(colour), image.Point{}, draw.Over)
}

// Arrow is a Line with a head at its last point.
func (c *Canvas) Arrow(colour color.NRGBA, width float64, points ...Point) {
	tip, before := points[len(points)-1], points[len(points)-2]
	back, size := math.Atan2(tip.X-before.X, before.Y-tip.Y), headSize(width)
	base := tip.Towards(back, 0.8*size)
	shaft := slices.DeleteFunc(slices.Clone(points[1:]), func(p Point) bool { return math.Hypot(p.X-tip.X, p.Y-tip.Y) < size })
	c.Line(colour, width, slices.Concat(points[:1], shaft, []Point{base})...)
	c.Polygon(colour, tip, tip.Towards(back+0.45, size), tip.Towards(back-0.45, size))
}

func headSize(width float64) float64 { return 0.035 + 2.2*width }

// Arc returns points around a centre, between two angles anticlockwise from straight up.
func Arc(centre Point, radius, from, to float64) []Point {
	points := make([]Point, 2+int(min(math.Abs(to-from), 7)*12))
	for i := range points {
		points[i] = centre.Towards(from+(to-from)*float64(i)/float64(len(points)-1), radius)
	}
	return points
}

// Mark draws a round token with a pen.
func (c *Canvas) Mark(pen Pen, centre Point, radius float64) {
	if pen.Hollow {
		c.Ring(pen.Colour, min(0.025, radius/3), centre, radius+min(0.04, radius/2))
	} else {
		c.Disc(pen.Colour, centre, radius)
	}
}

// Rod draws a bar with round ends with a pen.
func (c *Canvas) Rod(pen Pen, from, to Point, width float64) {
	if !pen.Hollow {
		c.Line(pen.Colour, width, from, to)
		return
	}
	along, radius := math.Atan2(from.X-to.X, to.Y-from.Y), width/2+0.025
	outline := slices.Concat(Arc(to, radius, along-math.Pi/2, along+math.Pi/2), Arc(from, radius, along+math.Pi/2, along+3*math.Pi/2))
	c.Line(pen.Colour, 0.018, append(outline, outline[0])...)
}
