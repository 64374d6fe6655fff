// Package client gives a [gym.Env] that lives on a peekgym server.
package client

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/poll"
)

// Conn is a connection to a server. Goroutines may share it; their requests take turns.
type Conn struct {
	config Config
	socket *websocket.Conn
	poller *poll.Poller

	turn   sync.Mutex
	lastID uint32
	// renewal is when the socket's deadline must next be moved on.
	renewal time.Time
	// broken is set once a reply has been lost: a later one could be mistaken for it.
	broken error
	// idle starts readAhead, which delivers the next reply through ahead.
	idle  *time.Timer
	ahead chan incoming
}

// String leaves the token out.
func (c *Conn) String() string { return c.config.URL }

// GoString leaves the token out.
func (c *Conn) GoString() string { return fmt.Sprintf("client.Conn{URL: %q}", c.config.URL) }

// Close ends the connection and its environments.
func (c *Conn) Close() error {
	goodbye := websocket.FormatCloseMessage(websocket.CloseNormalClosure, "")
	_ = c.socket.WriteControl(websocket.CloseMessage, goodbye, time.Now().Add(time.Second))
	return c.socket.Close()
}

// Call sends a request as JSON, and reads the reply into result unless that is nil.
// A refusal is a [*gym.Error].
func (c *Conn) Call(request, result any) error {
	text, err := json.Marshal(request)
	if err != nil {
		return gym.AsError(err, wire.BadRequest)
	}
	c.turn.Lock()
	defer c.turn.Unlock()
	return c.exchange(websocket.TextMessage, text, func(reply io.Reader) error {
		if result == nil {
			return nil
		}
		return json.NewDecoder(reply).Decode(result)
	})
}

// exchange sends a request, and gives its reply to read unless it is a refusal. The caller holds the turn.
func (c *Conn) exchange(form int, request []byte, read func(io.Reader) error) error {
	if c.broken != nil {
		return c.broken
	}
	refusal, err := c.roundTrip(form, request, read)
	if err != nil {
		if closed, ok := errors.AsType[*websocket.CloseError](err); ok && c.config.echoedIn(closed.Text) {
			closed.Text = ""
		}
		c.broken = fmt.Errorf("lost the server at %s: %w", c.config.URL, err)
		_ = c.socket.Close()
		return c.broken
	}
	if refusal != nil {
		return refusal
	}
	return nil
}

func (c *Conn) roundTrip(form int, request []byte, read func(io.Reader) error) (*gym.Error, error) {
	// Moving a deadline costs as much as a small step, so it is moved in strides.
	if now := time.Now(); now.After(c.renewal) {
		c.renewal = now.Add(c.config.Timeout / 16)
		_ = c.socket.SetReadDeadline(c.renewal.Add(c.config.Timeout))
		_ = c.socket.SetWriteDeadline(c.renewal.Add(c.config.Timeout))
	}
	// If the write fails, the server's last words say more than its error does.
	unsent := c.socket.WriteMessage(form, request)
	form, reply, err := c.nextReply()
	if err != nil || unsent != nil {
		return nil, cmp.Or(err, unsent)
	}
	if form == websocket.BinaryMessage {
		return nil, read(reply)
	}
	text, err := io.ReadAll(reply)
	if err != nil {
		return nil, err
	}
	var failure wire.Failure
	if err := json.Unmarshal(text, &failure); err != nil || failure.Error != nil {
		return failure.Error, err
	}
	return nil, read(bytes.NewReader(text))
}
