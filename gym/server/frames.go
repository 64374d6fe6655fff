package server

import (
	"cmp"
	"image"
	"io"
	"math"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/footprint"
	"github.com/peekgym/peekgym/render"
)

// studio keeps, for each lane of an environment that was made to be rendered, the scenes of its latest decision.
type studio struct {
	scenes  [][]render.Scene
	painter *render.Painter
	reply   []byte
	// footprint is that of the largest painter so far.
	footprint int
}

// fullestLane returns the most that a studio keeps of one lane: the longest decision, late in an episode.
func fullestLane(task *gym.Task) []render.Scene {
	ticks := 1
	if task.Sight.MultiTick {
		ticks = task.Rules.MaxInterval
	}
	s := studio{scenes: make([][]render.Scene, 1)}
	for tick := range render.Timeline + ticks {
		m := blankMoment(task)
		m.Tick, m.Last = int64(tick), tick < render.Timeline
		s.add(0, m)
	}
	return s.scenes[0]
}

func blankMoment(task *gym.Task) gym.Moment {
	variables := len(task.World.State)
	return gym.Moment{State: make([]float64, variables), Seen: make([]float64, variables), Control: make([]float32, task.World.Control.Width())}
}

func (s *studio) resize(task *gym.Task, size int) {
	s.painter, s.reply = render.NewPainter(task, size), make([]byte, wire.HeaderSize+3*size*size+1)
}

// painterSize returns what a studio holds to draw frames of a size.
func painterSize(task *gym.Task, size int) int {
	const letters = 1 << 20
	return letters + footprint.Scaled(size*size, 100*100, func(pixels int) any {
		s := new(studio)
		s.resize(task, int(math.Sqrt(float64(pixels))))
		return s
	}, task, tabular.Of(task.Dynamics))
}

func (s *studio) add(lane int, m gym.Moment) {
	var scene render.Scene
	if kept := s.scenes[lane]; len(kept) > 0 {
		if scene = kept[len(kept)-1]; scene.Last {
			s.scenes[lane] = kept[:0]
		}
	}
	scene.Add(m)
	s.scenes[lane] = append(s.scenes[lane], scene)
}

// paint returns a frame, and the number of ticks in the lane's latest decision.
func (c *connection) paint(h *hosted, view wire.View) (*image.RGBA, int, error) {
	s, size := h.studio, cmp.Or(view.Size, render.UsualSize)
	switch err := render.CheckSize(size); {
	case err != nil:
		return nil, 0, err
	case s == nil:
		return nil, 0, gym.Errorf(wire.BadRequest, `only an environment that was made with "render": true can be rendered`)
	case view.Lane < 0 || view.Lane >= len(s.scenes):
		return nil, 0, gym.Errorf(wire.BadRequest, "there is no lane %d among %d", view.Lane, len(s.scenes)).In("lane")
	case len(s.scenes[view.Lane]) == 0:
		return nil, 0, gym.Errorf(gym.NeedsReset, "render was called before reset")
	}
	scenes := s.scenes[view.Lane]
	if view.Back < 0 || view.Back >= len(scenes) {
		return nil, 0, gym.Errorf(wire.BadRequest, "the latest decision has %d ticks, so back cannot be %d", len(scenes), view.Back).In("back")
	}
	if s.painter == nil || s.painter.Size() != size {
		if more := painterSize(h.task, size) - s.footprint; more > 0 {
			if err := c.borrow(more); err != nil {
				return nil, 0, err
			}
			s.footprint, h.footprint = s.footprint+more, h.footprint+c.keep(more)
		}
		s.resize(h.task, size)
	}
	return s.painter.Paint(&scenes[len(scenes)-1-view.Back]), len(scenes), nil
}

func (c *connection) render(request wire.Render) (any, error) {
	env, err := c.find(request.Env)
	if err != nil {
		return nil, err
	}
	frame, ticks, err := c.paint(env, request.View)
	if err != nil {
		return nil, err
	}
	return wire.Picture{PNG: render.PNG(frame), Ticks: ticks}, nil
}

func (c *connection) binaryRender(env *hosted, header wire.Header, message io.Reader) ([]byte, error) {
	var view wire.View
	if err := c.readArguments(message, &view); err != nil {
		return nil, err
	}
	frame, ticks, err := c.paint(env, view)
	if err != nil {
		return nil, err
	}
	reply := env.studio.reply
	wire.Header{Verb: wire.VerbRender, ID: header.ID, Env: uint32(ticks)}.Put(reply)
	render.RGB(reply[wire.HeaderSize:], frame)
	return reply[:len(reply)-1], nil
}
