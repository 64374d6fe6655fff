package client

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/gorilla/websocket"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
)

// Env is a [gym.Env] on a server. It uses the protocol's binary form.
type Env struct {
	conn    *Conn
	id      uint32
	live    uint64
	spec    gym.Spec
	frame   *wire.Frame
	actions *wire.Actions
}

// Make builds a task on the server, and returns a batch of it.
func (c *Conn) Make(task string, options gym.Options, batch gym.Batch) (*Env, error) {
	if err := batch.Check(); err != nil {
		return nil, err
	}
	var made wire.Made
	err := c.Call(wire.Make{
		Envelope: wire.Envelope{Verb: "make"}, TaskRef: wire.TaskRef{Task: task, Options: options},
		Lanes: &batch.Lanes, Autoreset: batch.Autoreset, Threads: batch.Threads, Totals: batch.Totals,
	}, &made)
	if err != nil {
		return nil, err
	}
	return &Env{c, made.Env, made.Live, made.Spec, wire.NewFrame(made.Spec, nil), wire.NewActions(made.Spec, nil)}, nil
}

// Spec describes the environment.
func (e *Env) Spec() gym.Spec { return e.spec }

func (e *Env) target(verb string) wire.Target {
	return wire.Target{Envelope: wire.Envelope{Verb: verb}, Env: e.id}
}

// Close frees the environment on the server. The connection stays open.
func (e *Env) Close() error { return e.conn.Call(e.target("close"), nil) }

// Reset starts new episodes.
func (e *Env) Reset(how gym.Reset, dst *gym.Result) error {
	arguments, err := json.Marshal(wire.Arguments(how))
	if err != nil {
		return gym.AsError(err, gym.BadReset)
	}
	return e.call(wire.VerbReset, append(make([]byte, wire.HeaderSize), arguments...), dst)
}

// Snapshot saves the whole state.
func (e *Env) Snapshot() ([]byte, error) {
	var saved wire.Saved
	err := e.conn.Call(e.target("snapshot"), &saved)
	return saved.Snapshot, err
}

// Restore returns to a snapshot.
func (e *Env) Restore(snapshot []byte, dst *gym.Result) error {
	var reply struct{ Observation []any }
	err := e.conn.Call(wire.Restore{Target: e.target("restore"), Saved: wire.Saved{Snapshot: snapshot}}, &reply)
	if err == nil {
		wire.ReadRows(dst.Observation, reply.Observation, e.spec.Observation.Width())
		dst.Ended, dst.Restarted = 0, 0
	}
	return err
}

// ID is the environment's number on its connection.
func (e *Env) ID() uint32 { return e.id }

// Step makes one decision in every lane.
func (e *Env) Step(actions []float32, dst *gym.Result) error {
	if err := e.spec.CheckLength(actions); err != nil {
		return err
	}
	return e.call(wire.VerbStep, e.actions.Pack(actions), dst)
}

func (e *Env) call(verb wire.Verb, request []byte, dst *gym.Result) error {
	e.conn.turn.Lock()
	defer e.conn.turn.Unlock()
	e.conn.lastID++
	wire.Header{Verb: verb, ID: e.conn.lastID, Env: e.id}.Put(request)
	return e.conn.exchange(websocket.BinaryMessage, request, func(reply io.Reader) error {
		n, err := io.ReadFull(reply, e.frame.Memory)
		if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
			return err
		}
		if id := e.frame.Unpack(); id != e.conn.lastID || n != e.frame.Size(verb) {
			return errors.New("its reply does not answer the request")
		}
		e.frame.CopyTo(dst, verb)
		return nil
	})
}
