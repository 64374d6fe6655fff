package wire

import (
	"encoding/binary"

	"github.com/peekgym/peekgym/gym"
)

// Verb is a binary message's verb.
type Verb uint32

// The verbs that have a binary form.
const (
	VerbReset Verb = 1
	VerbStep  Verb = 2
	// VerbRing asks for the step in a [Mailbox].
	VerbRing Verb = 3
	// VerbRender is answered by a header whose third word is [Picture]'s Ticks, and then rows of RGB bytes.
	VerbRender Verb = 4
	// VerbStart and VerbTick begin a server's calls of a [ClientWorld].
	VerbStart Verb = 5
	VerbTick  Verb = 6
	// VerbAttach brings the content of the next request's model. Its header's last two words are that content's length.
	VerbAttach Verb = 7
	// VerbArrays begins a reply that has [Arrays].
	VerbArrays Verb = 8
)

// HeaderSize is the size of the four little-endian uint32 that begin every binary message.
const HeaderSize = 16

// Header begins a binary request. A reply has Verb and ID, then its counts of ended and restarted lanes.
type Header struct {
	Verb    Verb
	ID, Env uint32
}

// ReadHeader reads the first HeaderSize bytes of a request.
func ReadHeader(b []byte) Header {
	return Header{Verb(word(b, 0)), word(b, 1), word(b, 2)}
}

// Put writes the header to the start of b.
func (h Header) Put(b []byte) { putWords(b, uint32(h.Verb), h.ID, h.Env, 0) }

func word(b []byte, i int) uint32 { return binary.LittleEndian.Uint32(b[4*i:]) }

func putWords(b []byte, words ...uint32) {
	for i, w := range words {
		binary.LittleEndian.PutUint32(b[4*i:], w)
	}
}

// Column places an array in a binary message. Dtype is NumPy's name for its elements.
type Column struct {
	Name   string `json:"name"`
	Dtype  string `json:"dtype"`
	Shape  []int  `json:"shape"`
	Offset int    `json:"offset"`
	// Info marks a column that belongs in Gymnasium's info.
	Info bool `json:"info,omitempty"`
}

// Layout describes an environment's binary messages.
type Layout struct {
	Actions Column   `json:"actions"`
	Columns []Column `json:"columns"`
	// The sizes of replies: to reset, to step, and to a step that has final observations.
	ResetSize int `json:"reset_size"`
	StepSize  int `json:"step_size"`
	FinalSize int `json:"final_size"`
	// World is set if the world runs in the client. Every step request then has its answer's columns
	// after the actions, and every reply has all the columns above and then a call's.
	World *WorldLayout `json:"world,omitempty"`
}

const observation, finalObservation = "observation", "final_observation"

func shape(space gym.Space, lanes int) []int {
	if space.Kind == gym.Discrete {
		return []int{lanes}
	}
	return []int{lanes, space.Width()}
}

func rowsColumn(name string, space gym.Space, lanes, offset int) (Column, int) {
	column, size := Column{Name: name, Dtype: "float32", Shape: shape(space, lanes), Offset: offset}, 4
	if !space.Continuous() {
		column.Dtype, size = "int64", 8
	}
	return column, size * lanes * space.Width()
}

func align(offset int) int { return (offset + 7) &^ 7 }

// NewLayout lays out an environment's messages. Every column is aligned for its type.
func NewLayout(spec gym.Spec) Layout {
	var l Layout
	l.Actions, _ = rowsColumn("actions", spec.Action, spec.Lanes, HeaderSize)
	first, size := rowsColumn(observation, spec.Observation, spec.Lanes, HeaderSize)
	l.Columns, l.ResetSize = []Column{first}, HeaderSize+size
	offset := align(l.ResetSize)
	for _, c := range spec.Columns() {
		dimensions := []int{spec.Lanes}
		if c.Width > 0 {
			dimensions = append(dimensions, c.Width)
		}
		l.Columns = append(l.Columns, Column{c.Name, c.Element.Name(), dimensions, offset, c.Info})
		offset += c.Size(spec.Lanes)
	}
	l.StepSize, l.FinalSize = offset, offset
	if spec.Autoreset == gym.SameStep {
		final, _ := rowsColumn(finalObservation, spec.Observation, spec.Lanes, align(offset))
		l.Columns, l.FinalSize = append(l.Columns, final), final.Offset+size
	}
	return l
}

// LayoutOf is NewLayout for a task that may have an outline.
func LayoutOf(task *gym.Task, spec gym.Spec) Layout {
	l := NewLayout(spec)
	if task.Outline() != nil {
		l.World = new(NewWorldLayout(task, spec.Lanes, l.FinalSize, ActionsSize(spec)))
	}
	return l
}

// Sizes returns the most bytes of a step's request, and of its reply.
func (l Layout) Sizes(spec gym.Spec) (request, reply int) {
	if l.World != nil {
		return l.World.AnswerSize, l.World.CallSize
	}
	return ActionsSize(spec), l.FinalSize
}

// Frame is a binary reply and a Result in the same memory, so the engine writes straight into the message.
type Frame struct {
	gym.Result
	Layout
	// Memory has room for the largest reply.
	Memory []byte

	space              gym.Space
	observation, final rows
	columns            []gym.Column
}

// NewFrame makes an environment's frame in the given memory, or in its own if that is nil.
func NewFrame(spec gym.Spec, memory []byte) *Frame {
	f := &Frame{Layout: NewLayout(spec), space: spec.Observation, columns: spec.Columns()}
	f.Memory = orNew(memory, f.FinalSize)
	from := map[string][]byte{}
	for _, c := range f.Columns {
		from[c.Name] = f.Memory[c.Offset:]
	}
	count := spec.Lanes * f.space.Width()
	f.observation = newRows(from[observation], f.space, count)
	if memory, ok := from[finalObservation]; ok {
		f.final = newRows(memory, f.space, count)
	}
	f.Observation, f.Final = f.observation.values, f.final.values
	for _, c := range f.columns {
		c.Place(&f.Result, from[c.Name], spec.Lanes)
	}
	return f
}

// Size is the length of the reply that the frame holds.
func (f *Frame) Size(verb Verb) int {
	switch {
	case verb == VerbReset:
		return f.ResetSize
	case f.Ended > 0:
		return f.FinalSize
	default:
		return f.StepSize
	}
}

// Pack completes the reply to a request, and returns it.
func (f *Frame) Pack(request Header) []byte {
	putWords(f.Memory, uint32(request.Verb), request.ID, uint32(f.Ended), uint32(f.Restarted))
	f.observation.widen()
	if f.Ended > 0 {
		f.final.widen()
	}
	return f.Memory[:f.Size(request.Verb)]
}

// CopyTo copies the reply to a request of the given verb into another result.
func (f *Frame) CopyTo(dst *gym.Result, verb Verb) {
	copy(dst.Observation, f.Observation)
	dst.Ended, dst.Restarted = f.Ended, f.Restarted
	if verb != VerbStep {
		return
	}
	for _, c := range f.columns {
		copy(c.Bytes(dst), c.Bytes(&f.Result))
	}
	if f.Ended > 0 {
		copy(dst.Final, f.Final)
	}
}

// Unpack updates the Result from a reply that was read into Memory, and returns the reply's id.
func (f *Frame) Unpack() uint32 {
	f.Ended, f.Restarted = int(word(f.Memory, 2)), int(word(f.Memory, 3))
	f.observation.narrow()
	if f.Ended > 0 {
		f.final.narrow()
	}
	return word(f.Memory, 1)
}
