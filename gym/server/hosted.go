package server

import (
	"sync/atomic"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/footprint"
	"github.com/peekgym/peekgym/internal/shared"
	"github.com/peekgym/peekgym/internal/vec"
)

// hosted is an environment with its messages. Every form of a request ends in its methods.
type hosted struct {
	id      uint32
	engine  *gym.Engine
	frame   *wire.Frame
	actions *wire.Actions
	layout  wire.Layout
	// request and reply are the memory of its binary messages.
	request, reply []byte
	// guest is set if its world runs in the client.
	guest *guest

	// footprint is what it holds of its connection's memory.
	footprint int
	// textSize is what a step's reply takes as JSON, once that has been needed.
	textSize int

	// recorder is set if the environment can be rendered.
	recorder Recorder
	// trace, if it was asked for, holds the latest step's ticks.
	trace *gym.Trace
	// These are the methods film and step, bound once so that a step allocates nothing.
	onMoment func(lane int, m gym.Moment)
	onStep   func() error

	// These are all that other connections may read.
	live        uint64
	task        *gym.Task
	lanes       int
	steps       atomic.Uint64
	subscribers subscribers

	// These are set if the messages are in a mailbox.
	mailbox                   *wire.Mailbox
	memory                    *shared.Memory
	posted, answered, polling *atomic.Uint32
}

// host gives an environment its messages. Its engine comes after, since a world in the client needs them.
func (s *Server) host(task *gym.Task, spec gym.Spec, wish wire.Make) *hosted {
	h := &hosted{task: task, lanes: spec.Lanes, layout: wire.LayoutOf(task, spec)}
	h.onMoment = h.film
	h.onStep = h.step
	if wish.Render {
		h.recorder = s.NewRecorder(h.task, h.lanes)
	}
	if wish.Trace {
		h.trace = gym.NewTrace(task, h.lanes)
	}
	requestSize, replySize := h.layout.Sizes(spec)
	if !wish.Share || !h.openMailbox(requestSize, replySize) {
		h.request = vec.Aligned(requestSize)
		h.reply = vec.Aligned(replySize)
	}
	h.frame = wire.NewFrame(spec, h.reply)
	h.actions = wire.NewActions(spec, h.request)
	return h
}

func (h *hosted) start(batch gym.Batch) (err error) {
	if h.layout.World == nil {
		h.engine, err = h.task.New(batch)
		return err
	}
	h.guest = new(guest)
	h.engine, err = h.task.Drive(wire.NewClientWorld(h.task, *h.layout.World, h.reply, h.request, h.guest.ask), batch)
	return err
}

// openMailbox reports whether memory could be shared. If not, the socket serves.
func (h *hosted) openMailbox(requestSize, replySize int) bool {
	box := wire.NewMailbox(requestSize, replySize)
	memory, err := shared.New(box.Size)
	if err != nil {
		return false
	}
	box.Path = memory.Path
	h.mailbox = &box
	h.memory = memory
	words := vec.View[atomic.Uint32](memory.Bytes)
	h.posted = &words[box.Posted/4]
	h.answered = &words[box.Answered/4]
	h.polling = &words[box.Polling/4]
	h.request = memory.Bytes[box.Request:][:requestSize]
	h.reply = memory.Bytes[box.Reply:][:replySize]
	return true
}

// replySize returns the most that a reply which spells the environment out can take.
func (h *hosted) replySize() int {
	if h.textSize == 0 {
		reply := h.frame.JSON(wire.VerbStep)
		h.textSize = textSize(reply) + footprint.Of(reply["observation"])
		if h.frame.Final != nil {
			h.textSize += textSize(reply["observation"])
		}
	}
	return h.textSize
}

func (h *hosted) reset(arguments wire.ResetArguments) error {
	h.chooseFilmedLanes()
	if h.trace != nil {
		h.trace.Restart()
	}
	return h.engine.Reset(arguments.How(), &h.frame.Result)
}

func (h *hosted) step() error {
	h.chooseFilmedLanes()
	h.steps.Add(1)
	if h.trace != nil {
		h.trace.Forget()
	}
	return h.engine.Step(h.actions.Values(), &h.frame.Result)
}

// answerStep answers the binary step that is in the request's memory.
func (h *hosted) answerStep(header wire.Header) ([]byte, error) {
	if h.guest != nil && h.guest.waiting {
		call, err := h.guest.proceed()
		return h.replyToGuest(header, call), err
	}
	h.actions.Unpack()
	if h.guest != nil {
		call, err := h.guest.begin(h.onStep)
		return h.replyToGuest(header, call), err
	}
	if err := h.step(); err != nil {
		return nil, err
	}
	return h.frame.Pack(header), nil
}

func (h *hosted) answerReset(header wire.Header, arguments wire.ResetArguments) ([]byte, error) {
	if h.guest != nil {
		call, err := h.guest.begin(func() error { return h.reset(arguments) })
		return h.replyToGuest(header, call), err
	}
	if err := h.reset(arguments); err != nil {
		return nil, err
	}
	return h.frame.Pack(header), nil
}

func (h *hosted) replyToGuest(header wire.Header, call wire.Verb) []byte {
	if call == finished {
		h.frame.Pack(header)
	} else {
		wire.Header{Verb: call, ID: header.ID}.Put(h.reply)
	}
	return h.reply
}

// checkText refuses the JSON form of reset and step, which has no room for a call.
func (h *hosted) checkText() error {
	if h.guest != nil {
		return gym.Errorf(wire.BadRequest, "an environment whose world runs in the client is reset and stepped in the binary form")
	}
	return nil
}

// checkSettled refuses to save or replace lanes that are in the midst of a step.
func (h *hosted) checkSettled() error {
	if h.guest != nil && h.guest.waiting {
		return gym.Errorf(gym.NeedsReset, "the environment's last call was never answered; reset it")
	}
	return nil
}

func (h *hosted) close() {
	if h.guest != nil {
		h.guest.close()
	}
	if h.memory != nil {
		h.memory.Close()
	}
	// A watcher may hold on to h, but must not keep its memory alive.
	h.engine = nil
	h.task = nil
	h.frame = nil
	h.actions = nil
	h.recorder = nil
	h.trace = nil
	h.request = nil
	h.reply = nil
}
