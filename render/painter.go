package render

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"image/draw"
	"math"

	"git.sr.ht/~sbinet/gg"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

// The sizes of a frame, which is square, in pixels.
const (
	MinSize   = 64
	UsualSize = 500
	MaxSize   = 4096
)

// FrameSize is the code for a size outside those.
const FrameSize gym.Code = "bad_frame_size"

// CheckSize says whether a frame may have the given size.
func CheckSize(size int) error {
	if size < MinSize || size > MaxSize {
		return gym.Errorf(FrameSize, "a frame's size must be from %d to %d pixels, not %d", MinSize, MaxSize, size).In("size")
	}
	return nil
}

// The pens of the truth and of the last sample.
var truth, sample = Pen{Colour: Blue}, Pen{Colour: Orange, Hollow: true}

// The frame is 3 stage units across. These are heights in it.
const (
	titleY, totalsY, keyY = 1.31, 1.17, -1.1
	timelineY, barHeight  = -1.41, 0.17
	textSize              = 0.084
)

// Painter draws one task's scenes at one size. It serves one goroutine.
type Painter struct {
	task   *gym.Task
	drawer Drawer
	canvas Canvas
	// backdrop holds what is the same in every frame.
	backdrop []byte
}

// NewPainter makes a painter. The size must pass CheckSize.
func NewPainter(task *gym.Task, size int) *Painter {
	pixels, unit := image.NewRGBA(image.Rect(0, 0, size, size)), float64(size)/3
	p := &Painter{task: task, canvas: Canvas{gg.NewContextForRGBA(pixels), pixels, unit, 1.5 * unit, 1.44 * unit, glyphs{}}}
	p.drawer, _ = task.Dynamics.(Drawer)
	if model := tabular.Of(task.Dynamics); p.drawer == nil && model != nil {
		p.drawer = newDiagram(model)
	} else if p.drawer == nil {
		p.drawer = readout(task.World.State)
	}
	draw.Draw(pixels, pixels.Rect, image.NewUniform(Paper), image.Point{}, draw.Src)
	if stager, ok := p.drawer.(Stager); ok {
		stager.DrawStage(&p.canvas)
	}
	p.drawFurniture()
	p.backdrop = bytes.Clone(pixels.Pix)
	return p
}

// Size is the frames' size.
func (p *Painter) Size() int { return p.canvas.pixels.Rect.Dx() }

// Paint draws a scene. The image is overwritten by the next call.
func (p *Painter) Paint(s *Scene) *image.RGBA {
	c := &p.canvas
	copy(c.pixels.Pix, p.backdrop)
	if ranger, ok := p.drawer.(Ranger); ok && p.noisy() && s.Accuracy < 1 {
		errors := make([]float64, len(s.Seen))
		for i, v := range p.task.World.State {
			errors[i] = (1 - s.Accuracy) * v.Noise
		}
		ranger.DrawRange(c, s.Seen, errors)
	}
	if !p.task.Sight.Direct {
		p.drawer.Draw(c, sample, s.Seen, nil)
	}
	p.drawer.Draw(c, truth, s.State, s.Control)
	p.drawTotals(s)
	p.drawTimeline(s)
	return c.pixels
}

func (p *Painter) noisy() bool { return p.task.Rules.Sensing == "noise" }

func (p *Painter) drawFurniture() {
	c, rules := &p.canvas, p.task.Rules
	c.Text(Ink, 0.108, Point{-Wide, titleY}, Left, c.Fit(p.task.Title(), 0.108, 1.35))
	c.Text(Grey, textSize, Point{Wide, titleY}, Right, fmt.Sprintf("%s; a look costs %.3g", rules.Sensing, rules.Cost))
	x := -Wide + 0.04
	key := func(pen Pen, radius float64, label string) {
		c.Mark(pen, Point{x, keyY}, radius)
		x += 0.22 + c.Text(Ink, textSize, Point{x + 0.08, keyY}, Left, label)
	}
	if key(truth, 0.04, "truth"); !p.task.Sight.Direct {
		key(sample, 0.026, "last seen")
	}
	if p.noisy() {
		key(Pen{Colour: Faded(Orange, 0.25)}, 0.04, "noise range")
	}
	c.Box(Pale, Point{-Wide, timelineY - 0.012}, Point{Wide, timelineY})
	caption := "a bar is a look, and a gap a miss"
	if p.noisy() {
		caption = "a bar's height is its look's accuracy"
	}
	c.Text(Grey, 0.072, Point{-Wide, timelineY - 0.08}, Left, caption)
}

func (p *Painter) drawTotals(s *Scene) {
	c := &p.canvas
	c.Text(Ink, textSize, Point{-Wide, totalsY}, Left, fmt.Sprint("tick ", s.Tick))
	c.Text(Ink, textSize, Point{-0.72, totalsY}, Left, "task return "+brief(s.TaskReturn))
	c.Text(Ink, textSize, Point{0.5, totalsY}, Left, "cost paid "+brief(s.Cost))
	looks := count(s.Looks, "look")
	if s.From > 0 {
		looks = fmt.Sprintf("totals from tick %d", s.From)
	}
	c.Text(Grey, 0.072, Point{Wide, timelineY - 0.08}, Right, looks)
	status := "looking"
	switch {
	case s.Ended:
		status = "episode over"
	case s.NextLook > 0:
		status = "next look in " + count(s.NextLook, "tick")
	case p.noisy():
		status = fmt.Sprintf("accuracy %.0f%%", 100*s.Accuracy)
	case s.Accuracy == 0:
		status = "blind for " + count(s.age(), "tick")
	}
	c.Text(Ink, textSize, Point{Wide, keyY}, Right, status)
}

func count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return fmt.Sprint(n, " ", thing)
}

func brief(x float64) string {
	if size := math.Abs(x); size >= 1e5 || size < 0.1 && size > 0 {
		return fmt.Sprintf("%.2g", x)
	} else if size < 10 {
		return fmt.Sprintf("%.2f", x)
	}
	return fmt.Sprintf("%.1f", x)
}

func (p *Painter) drawTimeline(s *Scene) {
	c, shown := &p.canvas, min(cmp.Or(p.task.Rules.MaxTicks, Timeline), Timeline)
	first, step := max(0, s.Tick-int64(shown)), 2*Wide/float64(shown)
	at := func(tick int64) float64 { return -Wide + step*float64(tick-first) }
	for i, accuracy := range s.accuracies {
		if tick := s.Tick - int64(len(s.accuracies)-i); accuracy > 0 && tick >= first {
			right := max(at(tick+1), at(tick)+c.Pixel())
			c.Box(Orange, Point{at(tick), timelineY}, Point{right, timelineY + barHeight*float64(accuracy)})
		}
	}
	c.Box(Grey, Point{at(max(first, s.From)), timelineY - 0.012}, Point{at(s.Tick), timelineY})
	c.Box(Ink, Point{at(s.Tick), timelineY - 0.012}, Point{at(s.Tick) + max(0.008, c.Pixel()), timelineY + barHeight + 0.03})
}

// readout stands in for dynamics that have no drawing.
type readout []gym.Variable

func (r readout) Draw(c *Canvas, pen Pen, state []float64, _ []float32) {
	for i, v := range r[:min(len(r), 12)] {
		y := 0.85 - 0.15*float64(i)
		if pen.Hollow {
			c.Text(pen.Colour, 0.1, Point{1.2, y}, Right, fmt.Sprintf("(%.4g)", state[i]))
		} else {
			c.Text(Ink, 0.1, Point{-1.2, y}, Left, c.Fit(v.Name, 0.1, 0.9))
			c.Text(pen.Colour, 0.1, Point{0.4, y}, Right, fmt.Sprintf("%.4g", state[i]))
		}
	}
}
