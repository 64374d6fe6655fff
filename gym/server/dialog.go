package server

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/gorilla/websocket"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/poll"
	"github.com/peekgym/peekgym/internal/vec"
)

// Conversation answers a verb that needs its client's help, such as training on a world that runs there.
// It has no limit of time or memory, so only a private server takes part. ctx ends if the client asks to stop, or leaves.
type Conversation func(ctx context.Context, d *Dialog, request wire.Job) (reply any, err error)

// ErrStopped is the error of a call that the client answered with a request to stop.
var ErrStopped = errors.New("the client asked to stop")

// Dialog makes calls of a client, one at a time, before the reply to its request. Any goroutine may use it.
type Dialog struct {
	Catalog gym.Catalog

	connection *connection
	cancel     context.CancelCauseFunc
	turn       sync.Mutex
	// over is why no more calls can be made.
	over   error
	worlds uint32
}

func (c *connection) converse(talk Conversation, text []byte) (any, error) {
	var request wire.Job
	if err := wire.Decode(text, &request); err != nil {
		return nil, err
	}
	if !c.Private {
		return nil, gym.Errorf(wire.Forbidden, "%s is only for a process's own server", request.Verb)
	}
	if err := c.useAttachment(request.Options); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(c.stopping)
	d := &Dialog{Catalog: c.Catalog, connection: c, cancel: cancel}
	defer func() {
		d.turn.Lock()
		defer d.turn.Unlock()
		d.end(ErrStopped)
	}()
	return talk(ctx, d, request)
}

func (d *Dialog) end(cause error) {
	if d.over == nil {
		d.over = cause
		d.cancel(cause)
	}
}

// Message is a call or its answer: JSON if it is Text, and otherwise binary.
type Message struct {
	Text    bool
	Content []byte
}

// Exchange makes a call, and returns its answer.
func (d *Dialog) Exchange(call Message) (Message, error) {
	d.turn.Lock()
	defer d.turn.Unlock()
	if d.over != nil {
		return Message{}, d.over
	}
	answer, err := d.connection.exchange(call)
	var wish struct{ Stop bool }
	if err == nil && answer.Text && json.Unmarshal(answer.Content, &wish) == nil && wish.Stop {
		err = ErrStopped
	}
	if err != nil {
		d.end(err)
	}
	return answer, err
}

func (c *connection) exchange(call Message) (Message, error) {
	form := websocket.BinaryMessage
	if call.Text {
		form = websocket.TextMessage
	}
	if err := c.socket.WriteMessage(form, call.Content); err != nil {
		return Message{}, err
	}
	c.poller.Await(poll.Patient, nil)
	form, content, err := c.socket.ReadMessage()
	return Message{form == websocket.TextMessage, content}, err
}

// Tell makes a call in JSON whose answer says only whether to go on.
func (d *Dialog) Tell(name string, fields map[string]any) error {
	text, err := json.Marshal(gym.Merge(fields, gym.Options{"call": name}))
	if err == nil {
		_, err = d.Exchange(Message{true, text})
	}
	return err
}

// Open makes a batch of a task. If its world is outside, the client is asked to run that.
func (d *Dialog) Open(task *gym.Task, batch gym.Batch) (gym.Env, error) {
	if task.Outline() == nil {
		return task.New(batch)
	}
	if err := batch.Check(); err != nil {
		return nil, err
	}
	d.turn.Lock()
	d.worlds++
	number := d.worlds
	d.turn.Unlock()

	layout := wire.NewWorldLayout(task, batch.Lanes, wire.HeaderSize, 0)
	if err := d.Tell("open", map[string]any{"world": number, "lanes": batch.Lanes, "layout": layout}); err != nil {
		return nil, err
	}
	call, answer := vec.Aligned(layout.CallSize), vec.Aligned(layout.AnswerSize)
	ask := func(verb wire.Verb) error {
		wire.Header{Verb: verb, Env: number}.Put(call)
		got, err := d.Exchange(Message{Content: call})
		if err == nil && (got.Text || len(got.Content) != len(answer)) {
			return gym.Errorf(wire.BadWorld, "a world's answer must be a binary message of %d bytes", len(answer))
		}
		copy(answer, got.Content)
		return err
	}
	engine, err := task.Drive(wire.NewClientWorld(task, layout, call, answer, ask), batch)
	return borrowed{engine, d, number}, err
}

// borrowed is a batch whose world the client has lent.
type borrowed struct {
	*gym.Engine
	dialog *Dialog
	number uint32
}

func (b borrowed) Close() error { return b.dialog.Tell("close", map[string]any{"world": b.number}) }
