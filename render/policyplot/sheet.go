package policyplot

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"strings"

	"github.com/peekgym/peekgym/render"
)

// unit is the pixels in a stage unit, in which all other sizes are.
const unit = 200

const (
	text, titleText = 0.085, 0.115
	lineHeight      = 0.115
	margin, gap     = 0.12, 0.06
	wireWidth       = 0.011
	// pageWidth is where paragraphs and rows wrap.
	pageWidth = 5.2
)

// sheet is a picture that has been laid out, and not yet painted. Its Y runs down from 0, through negative numbers.
type sheet struct {
	ruler  *render.Canvas
	labels []label
	boxes  []render.Rect
	wires  []wire
	dots   []dot
	chart  image.Image
	// chartAt is in pixels.
	chartAt image.Point
	// right and bottom bound what it holds.
	right, bottom float64
}

type label struct {
	render.Rect
	text   string
	colour color.NRGBA
}

type wire struct {
	points []render.Point
	colour color.NRGBA
	headed bool
}

type dot struct {
	at     render.Point
	colour color.NRGBA
}

// block is some lines of text.
type block struct {
	lines               []string
	size, width, height float64
}

func at(x, y float64) render.Point { return render.Point{X: x, Y: y} }

func newSheet() *sheet {
	ruler, _ := render.NewCanvas(1, 1, unit)
	return &sheet{ruler: ruler, bottom: -margin}
}

// wrap breaks a text at its spaces, and cuts a word or a text that is too long.
func (s *sheet) wrap(words string, size, width float64) block {
	const mostLines = 8
	b := block{size: size, lines: []string{""}}
	for word := range strings.FieldsSeq(words) {
		if s.ruler.Width(word, size) > width {
			word = s.ruler.Fit(word, size, width)
		}
		last := &b.lines[len(b.lines)-1]
		longer := strings.TrimSpace(*last + " " + word)
		if s.ruler.Width(longer, size) <= width {
			*last = longer
			continue
		}
		if len(b.lines) == mostLines {
			*last += " …"
			break
		}
		b.lines = append(b.lines, word)
	}
	for _, line := range b.lines {
		b.width = max(b.width, s.ruler.Width(line, size))
	}
	b.height = float64(len(b.lines)) * lineHeight * size / text
	return b
}

// write centres a block on a height.
func (s *sheet) write(b block, colour color.NRGBA, left, y float64) {
	step := b.height / float64(len(b.lines))
	for i, line := range b.lines {
		if width := s.ruler.Width(line, b.size); width > 0 {
			centre := at(left+width/2, y+b.height/2-(float64(i)+0.5)*step)
			s.labels = append(s.labels, label{render.Rect{Centre: centre, Size: at(width, b.size)}, line, colour})
		}
	}
	s.right = max(s.right, left+b.width)
}

// box writes a block in a box with a gap on either side, which reaches from top to bottom.
func (s *sheet) box(b block, left, width, top, bottom float64) {
	y := (top + bottom) / 2
	s.boxes = append(s.boxes, render.Rect{Centre: at(left+width/2, y), Size: at(width, top-bottom)})
	s.write(b, render.Ink, left+gap, y)
	s.right = max(s.right, left+width)
}

func (s *sheet) line(colour color.NRGBA, points ...render.Point) {
	s.wires = append(s.wires, wire{points: points, colour: colour})
	for _, p := range points {
		s.right = max(s.right, p.X)
	}
}

func (s *sheet) arrow(colour color.NRGBA, points ...render.Point) {
	s.line(colour, points...)
	s.wires[len(s.wires)-1].headed = true
}

// labelled draws a level line that breaks for a label, and returns where it goes on.
func (s *sheet) labelled(b block, colour color.NRGBA, from render.Point) render.Point {
	if b.width == 0 {
		return from
	}
	s.line(colour, from, at(from.X+gap, from.Y))
	s.write(b, render.Ink, from.X+1.6*gap, from.Y)
	return at(from.X+2.2*gap+b.width, from.Y)
}

// row takes room at the bottom, and returns the height of its middle.
func (s *sheet) row(height float64) float64 {
	s.bottom -= height
	return s.bottom + height/2
}

func (s *sheet) paragraph(colour color.NRGBA, size float64, words string) {
	b := s.wrap(words, size, pageWidth)
	s.write(b, colour, margin, s.row(b.height+gap/2))
}

func (s *sheet) addChart(chart image.Image) {
	s.row(gap)
	s.chart, s.chartAt = chart, image.Pt(margin*unit, int(-s.bottom*unit))
	s.row(float64(chart.Bounds().Dy())/unit + gap)
	s.right = max(s.right, margin+float64(chart.Bounds().Dx())/unit)
}

func (s *sheet) pixels() (width, height int) {
	return int(math.Ceil((s.right + margin) * unit)), int(math.Ceil((margin - s.bottom) * unit))
}

func (s *sheet) paint() *image.RGBA {
	width, height := s.pixels()
	c, pixels := render.NewCanvas(width, height, unit)
	if s.chart != nil {
		draw.Draw(pixels, s.chart.Bounds().Add(s.chartAt), s.chart, image.Point{}, draw.Src)
	}
	for _, r := range s.boxes {
		c.Box(render.Pale, at(r.Centre.X-r.Size.X/2, r.Centre.Y-r.Size.Y/2), at(r.Centre.X+r.Size.X/2, r.Centre.Y+r.Size.Y/2))
	}
	for _, w := range s.wires {
		if w.headed {
			c.Arrow(w.colour, wireWidth, w.points...)
		} else {
			c.Line(w.colour, wireWidth, w.points...)
		}
	}
	for _, d := range s.dots {
		c.Disc(d.colour, d.at, 0.022)
	}
	for _, l := range s.labels {
		c.Text(l.colour, l.Size.Y, l.Centre, render.Centre, l.text)
	}
	return pixels
}
