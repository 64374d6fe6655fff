package server

import (
	"io"
	"sync/atomic"
	"time"
)

// stallGuard reads a message, and closes the socket if that takes too long. A deadline would
// do the same, but setting one costs as much as a small step; this timer is set once in a while.
type stallGuard struct {
	message  io.Reader
	patience time.Duration
	socket   io.Closer
	// began is when the message did, counted from start. It is 0 between messages.
	start time.Time
	began atomic.Int64
	timer *time.Timer
	armed atomic.Bool
}

func newStallGuard(socket io.Closer, patience time.Duration) *stallGuard {
	g := &stallGuard{patience: patience, socket: socket, start: time.Now().Add(-time.Second)}
	g.timer = time.AfterFunc(time.Hour, g.check)
	g.timer.Stop()
	return g
}

func (g *stallGuard) begin(message io.Reader) {
	g.message = message
	g.began.Store(int64(time.Since(g.start)))
	if !g.armed.Swap(true) {
		g.timer.Reset(g.patience)
	}
}

func (g *stallGuard) Read(p []byte) (int, error) {
	n, err := g.message.Read(p)
	if err != nil {
		g.began.Store(0)
	}
	return n, err
}

// finish reads whatever is left of a message that was answered early.
func (g *stallGuard) finish() (err error) {
	if g.began.Load() != 0 {
		_, err = io.Copy(io.Discard, g)
	}
	return err
}

func (g *stallGuard) check() {
	g.armed.Store(false)
	began := time.Duration(g.began.Load())
	if began == 0 {
		return
	}
	left := began + g.patience - time.Since(g.start)
	if left <= 0 {
		_ = g.socket.Close()
	} else if !g.armed.Swap(true) {
		g.timer.Reset(left)
	}
}
