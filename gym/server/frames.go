package server

import (
	"io"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
)

// Recorder keeps the ticks of each lane's latest decision, and paints them. Package render has one.
type Recorder interface {
	Add(lane int, m gym.Moment)
	// Ticks counts those of a lane's latest decision. It is 0 before a reset.
	Ticks(lane int) int
	// LaneFootprint is the most bytes that one lane can come to hold.
	LaneFootprint() int
	// FrameSize checks a size that a client asked for, and gives the usual one for 0.
	FrameSize(asked int) (int, error)
	// Resize readies frames of a size. It asks reserve before it takes more memory.
	Resize(size, headroom int, reserve func(bytes int) error) error
	// PNG paints the tick that lies back before a lane's latest.
	PNG(lane, back int) []byte
	// RGB paints it as three bytes a pixel, after the headroom. The next call may overwrite them.
	RGB(lane, back int) []byte
}

func cannotRender() *gym.Error {
	return gym.Errorf(wire.BadRequest, "this server cannot render: it was configured without a recorder")
}

// prepareFrame checks a view, and readies the environment's recorder to paint it.
func (c *connection) prepareFrame(h *hosted, view wire.View) error {
	if c.NewRecorder == nil {
		return cannotRender()
	}
	recorder := h.recorder
	if recorder == nil {
		// A bad size has a code of its own, whatever else is wrong.
		recorder = c.NewRecorder(h.task, 0)
	}
	size, err := recorder.FrameSize(view.Size)
	switch {
	case err != nil:
		return err
	case h.recorder == nil:
		return gym.Errorf(wire.BadRequest, `only an environment that was made with "render": true can be rendered`)
	case view.Lane < 0 || view.Lane >= h.lanes:
		return gym.Errorf(wire.BadRequest, "there is no lane %d among %d", view.Lane, h.lanes).In("lane")
	}
	ticks := recorder.Ticks(view.Lane)
	if ticks == 0 {
		return gym.Errorf(gym.NeedsReset, "render was called before reset")
	}
	if view.Back < 0 || view.Back >= ticks {
		return gym.Errorf(wire.BadRequest, "the latest decision has %d ticks, so back cannot be %d", ticks, view.Back).In("back")
	}
	return recorder.Resize(size, wire.HeaderSize, func(bytes int) error {
		if err := c.borrow(bytes); err != nil {
			return err
		}
		h.footprint += c.keep(bytes)
		return nil
	})
}

func (c *connection) render(request wire.Render) (any, error) {
	env, err := c.find(request.Env)
	if err != nil {
		return nil, err
	}
	view := request.View
	if err := c.prepareFrame(env, view); err != nil {
		return nil, err
	}
	return wire.Picture{PNG: env.recorder.PNG(view.Lane, view.Back), Ticks: env.recorder.Ticks(view.Lane)}, nil
}

func (c *connection) binaryRender(env *hosted, header wire.Header, message io.Reader) ([]byte, error) {
	var view wire.View
	if err := c.readArguments(message, &view); err != nil {
		return nil, err
	}
	if err := c.prepareFrame(env, view); err != nil {
		return nil, err
	}
	reply := env.recorder.RGB(view.Lane, view.Back)
	wire.Header{Verb: wire.VerbRender, ID: header.ID, Env: uint32(env.recorder.Ticks(view.Lane))}.Put(reply)
	return reply, nil
}
