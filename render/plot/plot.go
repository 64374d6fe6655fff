// Package plot draws the project's charts with gonum/plot, in one style.
package plot

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/peekgym/peekgym/internal/atomicfile"
)

// Point has an optional interval in Y, and an optional Shade from 0 to 1.
type Point struct{ X, Y, Low, High, Shade float64 }

// Style says how a series is drawn.
type Style int

// The styles.
const (
	// Marked joins marked points, and shows their intervals.
	Marked Style = iota
	// Dots shows many points, small.
	Dots
	// Shaded colours each dot by its Shade.
	Shaded
	// Guide is a grey line.
	Guide
)

// Series is named points.
type Series struct {
	Name   string
	Style  Style
	Points []Point
}

// Chart is a figure.
type Chart struct {
	Title, X, Y string
	// Round draws equal axes without ticks, for a polar figure.
	Round  bool
	Series []Series
}

// Okabe and Ito's colours, which do not rest on telling red from green. Shapes differ too.
var (
	colours = []color.RGBA{{0, 114, 178, 255}, {230, 159, 0, 255}, {0, 0, 0, 255}, {204, 121, 167, 255}, {86, 180, 233, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}}
	shapes  = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.RingGlyph{}, draw.CrossGlyph{}, draw.SquareGlyph{}}
)

type points []Point

func (p points) Len() int                    { return len(p) }
func (p points) XY(i int) (float64, float64) { return p[i].X, p[i].Y }

func (p points) YError(i int) (float64, float64) {
	if !(p[i].Low < p[i].High) {
		return 0, 0
	}
	return p[i].Y - p[i].Low, p[i].High - p[i].Y
}

// shade runs from dark blue to yellow.
func shade(x float64) color.Color {
	x = min(max(x, 0), 1)
	return color.RGBA{uint8(250 * x), uint8(35 + 175*x), uint8(110 - 70*x*x), 255}
}

func add(p *plot.Plot, legend *plot.Legend, s Series, i int) error {
	line, dots, err := plotter.NewLinePoints(points(s.Points))
	if err != nil {
		return fmt.Errorf("cannot plot %q: %w", s.Name, err)
	}
	line.Color, line.Width = colours[i%len(colours)], 1.4
	dots.GlyphStyle = draw.GlyphStyle{Color: line.Color, Radius: 3, Shape: shapes[i%len(shapes)]}
	key := []plot.Thumbnailer{line}
	switch s.Style {
	case Marked:
		bars, err := plotter.NewYErrorBars(points(s.Points))
		if err != nil {
			return err
		}
		bars.Color, bars.CapWidth, key = line.Color, 4, append(key, dots)
		p.Add(line, bars, dots)
	case Guide:
		line.Color, line.Width = color.Gray{170}, 0.6
		p.Add(line)
	case Dots:
		dots.Radius, key = 1.4, []plot.Thumbnailer{dots}
		p.Add(dots)
	case Shaded:
		dots.GlyphStyleFunc = func(k int) draw.GlyphStyle {
			return draw.GlyphStyle{Color: shade(s.Points[k].Shade), Radius: 1.6, Shape: draw.CircleGlyph{}}
		}
		p.Add(dots)
		for _, x := range []float64{1, 0.75, 0.5, 0.25, 0} {
			legend.Add(fmt.Sprintf("%s %.2f", s.Name, x), &plotter.Scatter{GlyphStyle: draw.GlyphStyle{Color: shade(x), Radius: 4, Shape: draw.CircleGlyph{}}})
		}
		return nil
	}
	if s.Name != "" {
		legend.Add(fmt.Sprintf("%.28s", s.Name), key...)
	}
	return nil
}

func style(axis *plot.Axis, label string) {
	axis.Label.Text, axis.Label.TextStyle.Font, axis.Tick.Label.Font = label, sans(11), sans(9)
	// Ticks cannot be found for an axis with no points, or with all at one value.
	if axis.Min > axis.Max {
		axis.Min, axis.Max = 0, 1
	} else if axis.Min == axis.Max {
		axis.Min, axis.Max = axis.Min-1, axis.Max+1
	}
	margin := 0.04*(axis.Max-axis.Min) + 1e-9*math.Abs(axis.Max)
	axis.Min, axis.Max = axis.Min-margin, axis.Max+margin
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

// Save writes the chart as a PNG file.
func (c Chart) Save(path string) error {
	picture, err := c.Image()
	if err != nil {
		return err
	}
	var content bytes.Buffer
	if err := png.Encode(&content, picture); err != nil {
		return err
	}
	return atomicfile.Write(path, content.Bytes())
}

// Image draws the chart.
func (c Chart) Image() (image.Image, error) {
	p, legend := plot.New(), plot.NewLegend()
	p.Title.Text, p.Title.TextStyle.Font, p.Title.Padding = c.Title, sans(12), 8
	legend.TextStyle.Font, legend.Top, legend.Left, legend.YOffs, legend.Padding = sans(10), true, true, -30, 3
	if !c.Round {
		grid := plotter.NewGrid()
		grid.Vertical.Color, grid.Horizontal.Color = color.Gray{230}, color.Gray{230}
		p.Add(grid)
	}
	width, height, side, coloured := vg.Length(430), vg.Length(310), vg.Length(0), 0
	for _, s := range c.Series {
		if err := add(p, &legend, s, coloured); err != nil {
			return nil, err
		}
		if s.Style != Guide {
			coloured++
		}
		if s.Name != "" {
			side = max(side, 70+legend.TextStyle.Width(fmt.Sprintf("%.28s", s.Name)))
		}
	}
	style(&p.X, c.X)
	style(&p.Y, c.Y)
	if c.Round {
		p.HideAxes()
		width, height = 340, 380
	}
	// The legend has a column of its own, so that it hides no data.
	picture := vgimg.NewWith(vgimg.UseWH(width+side, height), vgimg.UseDPI(130))
	canvas := draw.Crop(draw.New(picture), 6, -6, 6, -6)
	p.Draw(draw.Crop(canvas, 0, -side, 0, 0))
	legend.Draw(draw.Crop(canvas, width, 0, 0, 0))
	return picture.Image(), nil
}
