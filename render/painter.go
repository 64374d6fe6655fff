package render

import (
	"bytes"
	"fmt"
	"image"
	"math"
	"slices"
	"strconv"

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
	textSize              = 0.084
)

// Painter draws one task's scenes at one size. It serves one goroutine.
type Painter struct {
	task     *gym.Task
	drawer   Drawer
	timeline timeline
	// believes is true if the frames show a belief.
	believes bool
	// stage is the canvas as the task draws on it: smaller, if the timeline needs the room.
	canvas, stage Canvas
	// backdrop holds what is the same in every frame.
	backdrop []byte
}

// NewPainter makes a painter. The size must pass CheckSize.
func NewPainter(task *gym.Task, size int) *Painter {
	unit := float64(size) / 3
	canvas, pixels := NewCanvas(size, size, unit)
	canvas.x, canvas.y = 1.5*unit, 1.44*unit
	p := &Painter{task: task, drawer: drawerOf(task), timeline: newTimeline(task), canvas: *canvas, believes: filterOf(task) != nil}
	if d, ok := p.drawer.(*diagram); ok {
		d.believes = p.believes
	}
	p.stage = p.canvas
	p.stage.unit *= 1 - p.timeline.overflow()/2
	p.stage.y -= unit * p.timeline.overflow() / 2

	if stager, ok := p.drawer.(Stager); ok {
		stager.DrawStage(&p.stage)
	}
	p.drawFurniture()
	p.timeline.drawBackdrop(&p.canvas)
	p.backdrop = bytes.Clone(pixels.Pix)
	return p
}

func drawerOf(task *gym.Task) Drawer {
	if drawer, ok := task.Dynamics.(Drawer); ok {
		return drawer
	}
	if tables := tabular.Sketch(task); tables != nil {
		return newDiagram(tables)
	}
	return readout(task.Description.State)
}

// Size is the frames' size.
func (p *Painter) Size() int { return p.canvas.pixels.Rect.Dx() }

// Paint draws a scene. The image is overwritten by the next call.
func (p *Painter) Paint(s *Scene) *image.RGBA {
	copy(p.canvas.pixels.Pix, p.backdrop)
	if ranger, ok := p.drawer.(Ranger); ok && p.noisy() {
		p.drawRange(ranger, s)
	}
	if p.believes {
		p.drawBelief(s.Belief())
	}
	if !p.task.Sight.Direct {
		p.drawer.Draw(&p.stage, sample, s.Seen, nil)
	}
	p.drawer.Draw(&p.stage, truth, s.State, s.Control)
	p.drawTotals(s)
	p.timeline.draw(&p.canvas, s)
	return p.canvas.pixels
}

func (p *Painter) noisy() bool { return p.task.Sight.Action.Has(gym.RoleBeta) }

// sampleAccuracy is that of the look which the agent now sees. An episode's first is exact.
func (p *Painter) sampleAccuracy(s *Scene) float64 {
	taken := s.age(0, p.task.Sight.Delay)
	if taken >= s.remembered() {
		return 1
	}
	return float64(s.mark(0, taken).accuracy)
}

func (p *Painter) drawRange(ranger Ranger, s *Scene) {
	beta := 1 - p.sampleAccuracy(s)
	if beta == 0 {
		return
	}
	errors := make([]float64, len(s.Seen))
	for i, v := range p.task.Description.State {
		errors[i] = beta * v.Noise
	}
	ranger.DrawRange(&p.stage, s.Seen, errors)
}

func (p *Painter) keyY() float64 { return keyY + p.timeline.overflow() }

func (p *Painter) drawFurniture() {
	c := &p.canvas
	c.Text(Ink, 0.108, Point{-Wide, titleY}, Left, c.Fit(p.task.Title(), 0.108, 1.35))
	price := "a look costs"
	if len(p.task.Sight.Sensors) > 1 {
		price = "all sensors cost"
	}
	terms := fmt.Sprintf("%s; %s %.3g", p.task.Rules.Sensing, price, p.task.Fees.Look)
	if p.task.Description.Signal {
		terms = "a free signal each tick"
	}
	c.Text(Grey, textSize, Point{Wide, titleY}, Right, terms)
	x := -Wide + 0.04
	key := func(pen Pen, radius float64, label string) {
		c.Mark(pen, Point{x, p.keyY()}, radius)
		x += 0.22 + c.Text(Ink, textSize, Point{x + 0.08, p.keyY()}, Left, label)
	}
	key(truth, 0.04, "truth")
	if !p.task.Sight.Direct {
		key(sample, 0.026, "last seen")
	}
	if p.believes {
		key(Pen{Colour: Green}, 0.04, "belief")
	}
	if _, ok := p.drawer.(Ranger); ok && p.noisy() {
		key(Pen{Colour: Faded(Orange, 0.25)}, 0.04, "noise range")
	}
}

func (p *Painter) drawTotals(s *Scene) {
	c := &p.canvas
	c.Text(Ink, textSize, Point{-Wide, totalsY}, Left, fmt.Sprint("tick ", s.Tick))
	c.Text(Ink, textSize, Point{-0.72, totalsY}, Left, "task return "+brief(s.TaskReturn))
	c.Text(Ink, textSize, Point{0.5, totalsY}, Left, "cost paid "+brief(s.Cost))
	looks := count(s.Bought, "look")
	if p.task.Description.Signal {
		looks = count(s.Bought, "signal")
	}
	if s.From > 0 {
		looks = fmt.Sprintf("totals from tick %d", s.From)
	}
	for _, left := range p.timeline.shown(s, gym.RoleLeft) {
		looks += ", " + strconv.FormatFloat(math.Round(100*left)/100, 'f', -1, 64) + " left"
	}
	c.Text(Grey, smallText, Point{Wide, timelineY - 0.08}, Right, looks)
	c.Text(Ink, textSize, Point{Wide, p.keyY()}, Right, p.status(s))
}

func (p *Painter) status(s *Scene) string {
	paidFor, accuracy := 0, 0.0
	for _, look := range s.Looks {
		if look.Accuracy > 0 {
			paidFor++
			accuracy = look.Accuracy
		}
	}
	switch sight := &p.task.Sight; {
	case s.Ended:
		return "episode over"
	case p.task.Description.Signal:
		return "the agent sees only the signal"
	case paidFor == 0 && slices.Contains(p.timeline.shown(s, gym.RoleLeft), 0):
		return "no looks left"
	case s.NextLook > 0:
		return "next look in " + count(s.NextLook, "tick")
	case p.noisy():
		return fmt.Sprintf("accuracy %.0f%%", 100*accuracy)
	case len(sight.Sensors) > 1:
		return fmt.Sprintf("looking with %d of %d", paidFor, len(sight.Sensors))
	case sight.Delay > 0 || sight.Lossy:
		return "sample is " + count(p.timeline.age(s, 0), "tick") + " old"
	case paidFor == 0:
		return "blind for " + count(p.timeline.age(s, 0), "tick")
	}
	return "looking"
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

// readout stands in for dynamics that have no drawing.
type readout []gym.Variable

func (r readout) Draw(c *Canvas, pen Pen, state []float64, _ []float32) {
	for i, v := range r[:min(len(r), len(state), 12)] {
		y := 0.85 - 0.15*float64(i)
		if pen.Hollow {
			c.Text(pen.Colour, 0.1, Point{1.2, y}, Right, fmt.Sprintf("(%.4g)", state[i]))
		} else {
			c.Text(Ink, 0.1, Point{-1.2, y}, Left, c.Fit(v.Name, 0.1, 0.9))
			c.Text(pen.Colour, 0.1, Point{0.4, y}, Right, fmt.Sprintf("%.4g", state[i]))
		}
	}
}
