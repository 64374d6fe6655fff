package client

import (
	"io"
	"time"

	"github.com/peekgym/peekgym/internal/poll"
)

// idleTime is the longest that a relay's ping waits for its answer.
const idleTime = 500 * time.Millisecond

// incoming is what the socket's reader gave.
type incoming struct {
	form    int
	message io.Reader
	err     error
}

// readAhead waits for the next reply before it is asked for: only a read answers pings and clears heartbeats.
func (c *Conn) readAhead() {
	ahead := make(chan incoming, 1)
	c.turn.Lock()
	c.ahead = ahead
	c.renewal = time.Time{}
	_ = c.socket.SetReadDeadline(time.Time{})
	c.turn.Unlock()
	form, message, err := c.socket.NextReader()
	ahead <- incoming{form, message, err}
}

// nextReply waits for a reply. Most are read directly, since a handover costs as much as a small step.
func (c *Conn) nextReply() (form int, message io.Reader, err error) {
	if c.ahead == nil {
		c.poller.Await(poll.Brief, nil)
		return c.socket.NextReader()
	}
	in := <-c.ahead
	c.ahead = nil
	c.idle.Reset(idleTime)
	return in.form, in.message, in.err
}
