// Package wire defines the protocol between a peekgym server and its clients:
// JSON messages for every verb, and binary frames for reset and step.
package wire

import (
	"encoding/json"

	"github.com/peekgym/peekgym/gym"
)

// Protocol is the websocket subprotocol that names this version.
const Protocol = "peekgym.v1"

// The codes of the protocol's own errors.
const (
	BadRequest         gym.Code = "bad_request"
	UnknownVerb        gym.Code = "unknown_verb"
	UnknownEnv         gym.Code = "unknown_env"
	MessageTooLarge    gym.Code = "message_too_large"
	TaskFailed         gym.Code = "task_failed"
	ConnectionMemory   gym.Code = "connection_memory"
	ServerMemory       gym.Code = "server_memory"
	TooManyConnections gym.Code = "too_many_connections"
	StepTooLong        gym.Code = "step_too_long"
	SolveTimeout       gym.Code = "solve_timeout"
	Unauthorized       gym.Code = "unauthorized"
	Forbidden          gym.Code = "forbidden"
	WrongProtocol      gym.Code = "wrong_protocol"
)

// Envelope is what every request holds. The reply repeats its ID.
type Envelope struct {
	ID   json.RawMessage `json:"id,omitempty"`
	Verb string          `json:"verb"`
}

// Failure is the reply to a refused request, in either form, or to a refused handshake.
type Failure struct {
	Error *gym.Error `json:"error"`
}

// TaskRef names a task.
type TaskRef struct {
	Task    string  `json:"task"`
	Options Options `json:"options,omitempty"`
}

// Options keep each value's text.
type Options = gym.StoredOptions

// Make asks for an environment.
type Make struct {
	Envelope
	TaskRef
	Lanes     *int          `json:"lanes,omitempty"`
	Autoreset gym.Autoreset `json:"autoreset,omitempty"`
	Threads   int           `json:"threads,omitempty"`
	Totals    bool          `json:"totals,omitempty"`
	Samples   bool          `json:"samples,omitempty"`
	// Trace has the server keep each step's ticks, for the verb trace.
	Trace bool `json:"trace,omitempty"`
	// Share asks for a [Mailbox].
	Share bool `json:"share,omitempty"`
	// Render has the server keep what [Render] needs.
	Render bool `json:"render,omitempty"`
}

// Made is the reply to Make.
type Made struct {
	Env     uint32   `json:"env"`
	Spec    gym.Spec `json:"spec"`
	Layout  Layout   `json:"layout"`
	Mailbox *Mailbox `json:"mailbox,omitempty"`
	// Live is the environment's number among all of the server's, for [Watch].
	Live uint64 `json:"live"`
}

// Target is a request about an environment; by itself, it is close.
type Target struct {
	Envelope
	Env uint32 `json:"env"`
}

// Reset asks for new episodes.
type Reset struct {
	Target
	ResetArguments
}

// Step carries a number for each lane if the action space is Discrete, and otherwise a row.
type Step struct {
	Target
	Actions json.RawMessage `json:"actions"`
}

// Tasks is the reply to list.
type Tasks struct {
	Tasks []gym.Listing `json:"tasks"`
}

// Job is a request about a task that needs no environment, such as solve.
type Job struct {
	Envelope
	TaskRef
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

// Traced is the reply to trace.
type Traced struct {
	Columns []gym.TraceColumn `json:"columns"`
}

// Saved is the reply to snapshot.
type Saved struct {
	Snapshot []byte `json:"snapshot"`
}

// Restore asks to return to a snapshot.
type Restore struct {
	Target
	Saved
}
