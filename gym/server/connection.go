package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"time"

	"github.com/gorilla/websocket"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/poll"
)

// connection answers one client's requests, one at a time and in order.
type connection struct {
	*Server
	account
	// stopping ends when the server does.
	stopping context.Context
	socket   *websocket.Conn
	poller   *poll.Poller
	request  *stallGuard
	envs     map[uint32]*hosted
	lastID   uint32
	// trusted is true if the client showed the server's token or key.
	trusted bool
	// subscriber is set while it watches an environment.
	subscriber *subscriber

	// attachment is the content of the next request's model.
	attachment []byte
	// spare is an attachment that a job has finished with. ballast is never touched: it makes collections rarer.
	spare, ballast []byte

	// early delivers the next request, if a job has begun to read it.
	early chan incoming

	// latest is the environment whose mailbox is polled, and undelivered a refusal that awaits its ring.
	latest      *hosted
	checkMail   func() bool
	undelivered error

	// The request in progress: the form of its reply, its id, and the environment that a panic would end.
	form   int
	id     json.RawMessage
	target uint32
	header [wire.HeaderSize]byte
	digits [10]byte
}

func newConnection(s *Server, socket *websocket.Conn) *connection {
	// Past the message limit a client gets an error, and the rest is thrown away. Far past it, the socket closes.
	socket.SetReadLimit(8 * int64(s.MaxMessage))
	c := &connection{Server: s, socket: socket, poller: poll.New(socket.NetConn()), envs: map[uint32]*hosted{}}
	c.account = account{limits: &s.Limits, total: &s.reserved}
	c.checkMail = c.hasMail
	c.request = newStallGuard(socket, s.MaxStall)
	return c
}

// serve returns why the connection ended.
func (c *connection) serve(ctx context.Context) error {
	c.stopping = ctx
	defer c.leave()
	defer context.AfterFunc(ctx, c.sayGoodbye)()
	renewal := time.Now()
	for {
		in := c.next()
		if in.err != nil {
			return in.err
		}
		c.request.begin(in.message)
		reply, err := c.handle(in.form, c.request)
		if ctx.Err() != nil {
			c.sayGoodbye()
			return ctx.Err()
		}
		if err != nil {
			refusal := brief(gym.AsError(err, wire.BadRequest))
			c.metrics.refusals.WithLabelValues(string(refusal.Code)).Inc()
			c.form = websocket.TextMessage
			reply, _ = c.withID(wire.Failure{Error: refusal})
		}
		// A client that is slow to read holds only its reply.
		c.giveBack(c.borrowed - cap(reply))
		// Moving a deadline costs as much as a small step, so it is moved in strides.
		if now := time.Now(); !now.Before(renewal) {
			renewal = now.Add(c.MaxStall / 16)
			_ = c.socket.SetWriteDeadline(renewal.Add(c.MaxStall))
		}
		if err := c.socket.WriteMessage(c.form, reply); err != nil {
			return err
		}
		c.id = nil // A client may send an id of any size, and then fall silent.
		c.giveBack(c.borrowed)
		if err := c.request.finish(); err != nil {
			return err
		}
	}
}

// brief cuts a refusal short. It may repeat a name of any length, and is sent however full the server is.
func brief(refusal *gym.Error) *gym.Error {
	cut := *refusal
	cut.Message = fmt.Sprintf("%.*s", small, refusal.Message)
	cut.Field = fmt.Sprintf("%.*s", small, refusal.Field)
	return &cut
}

func (c *connection) sayGoodbye() {
	goodbye := websocket.FormatCloseMessage(websocket.CloseGoingAway, "the server is shutting down")
	_ = c.socket.WriteControl(websocket.CloseMessage, goodbye, time.Now().Add(time.Second))
	_ = c.socket.Close()
}

// leave gives back all that the connection holds.
func (c *connection) leave() {
	_ = c.socket.Close()
	c.request.timer.Stop()
	for id := range c.envs {
		c.drop(id)
	}
	c.stopWatching()
	c.release(c.held)
}

func (c *connection) handle(form int, message io.Reader) ([]byte, error) {
	c.form = form
	c.id = nil
	c.target = 0
	return c.guarded(func() ([]byte, error) {
		if form == websocket.BinaryMessage {
			return c.handleBinary(message)
		}
		return c.handleText(message)
	})
}

// guarded keeps a task's panic to its own environment.
func (c *connection) guarded(work func() ([]byte, error)) (reply []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			c.Log.Error("task failed", "cause", cause, "stack", string(debug.Stack()))
			c.drop(c.target)
			err = gym.Errorf(wire.TaskFailed, "the task failed, and its environment is closed: %v", cause)
		}
	}()
	return work()
}

// small is the size of the requests and replies that are served however full the server is.
const small = 2 << 10

// readingSize is what a message of text takes: a buffer that has doubled to hold it,
// another like it in the parser, and the parser's error, which quotes an unknown key whole.
func readingSize(length int) int { return 6 * length }

// readText reads JSON. It borrows for each piece as it comes, and then for the values in it.
func (c *connection) readText(message io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(message, small))
	if len(text) < small {
		return text, err
	}
	for full := true; full && len(text) <= c.MaxMessage; {
		if err := c.borrowUpTo(readingSize(len(text))); err != nil {
			return nil, err
		}
		piece := min(len(text), c.MaxMessage+1-len(text))
		text = slices.Grow(text, piece)
		n, err := io.ReadFull(message, text[len(text):][:piece])
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, err
		}
		text = text[:len(text)+n]
		full = err == nil
	}
	if len(text) > c.MaxMessage {
		return nil, gym.Errorf(wire.MessageTooLarge, "a message may have at most %d bytes", c.MaxMessage)
	}
	return text, c.borrowUpTo(readingSize(len(text)) + valuesSize(text))
}

// valuesSize is what the values in a text take beyond its length. An escape, or a byte
// past printable ASCII, takes up to three more bytes when it is parsed or quoted.
func valuesSize(text []byte) int {
	size := 64 * bytes.Count(text, []byte{','})
	for _, b := range text {
		if b > '~' || b == '\\' {
			size += readingSize(3)
		}
	}
	return size
}

func (c *connection) handleText(message io.Reader) ([]byte, error) {
	defer c.dropAttachment()
	text, err := c.readText(message)
	if err != nil {
		return nil, err
	}
	var envelope wire.Envelope
	err = json.Unmarshal(text, &envelope)
	c.id = envelope.ID
	if err != nil {
		return nil, wire.Explain(err)
	}
	reply, err := c.answer(envelope.Verb, text)
	if err != nil {
		return nil, err
	}
	if size := textSize(reply); size > small {
		if err := c.borrowUpTo(size); err != nil {
			return nil, err
		}
	}
	if arrays, ok := reply.(*wire.Arrays); ok {
		if err := c.borrow(arrays.Size()); err != nil {
			return nil, err
		}
		c.form = websocket.BinaryMessage
		return arrays.Pack()
	}
	return c.withID(reply)
}

// withID marshals a reply, which must be a JSON object, and puts the request's id first.
func (c *connection) withID(reply any) ([]byte, error) {
	body, err := json.Marshal(reply)
	if err != nil {
		return nil, gym.Errorf(wire.TaskFailed, "the reply cannot be written as JSON: %v", err)
	}
	if c.id == nil {
		return body, nil
	}
	text := append([]byte(`{"id":`), c.id...)
	if len(body) > len("{}") {
		text = append(text, ',')
	}
	return append(text, body[1:]...), nil
}
