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

	// footprint is what it holds of its connection's memory.
	footprint int
	// textSize is what a step's reply takes as JSON, once that has been needed.
	textSize int

	// recorder is set if the environment can be rendered.
	recorder Recorder
	// onMoment is the method film, bound once so that a step allocates nothing.
	onMoment func(lane int, m gym.Moment)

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

func (s *Server) host(engine *gym.Engine, share, rendered bool) *hosted {
	spec := engine.Spec()
	h := &hosted{engine: engine, task: engine.Task(), lanes: spec.Lanes}
	h.onMoment = h.film
	if rendered {
		h.recorder = s.NewRecorder(h.task, h.lanes)
	}
	var request, reply []byte
	if share {
		request, reply = h.openMailbox(spec)
	}
	h.frame = wire.NewFrame(spec, reply)
	h.actions = wire.NewActions(spec, request)
	return h
}

// openMailbox returns the memory of the messages. Where none can be shared it returns nil, and the socket serves.
func (h *hosted) openMailbox(spec gym.Spec) (request, reply []byte) {
	box := wire.NewMailbox(spec)
	memory, err := shared.New(box.Size)
	if err != nil {
		return nil, nil
	}
	box.Path = memory.Path
	h.mailbox = &box
	h.memory = memory
	words := vec.View[atomic.Uint32](memory.Bytes)
	h.posted = &words[box.Posted/4]
	h.answered = &words[box.Answered/4]
	h.polling = &words[box.Polling/4]
	return memory.Bytes[box.Request:], memory.Bytes[box.Reply:]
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
	return h.engine.Reset(arguments.How(), &h.frame.Result)
}

func (h *hosted) step() error {
	h.chooseFilmedLanes()
	h.steps.Add(1)
	return h.engine.Step(h.actions.Values(), &h.frame.Result)
}

func (h *hosted) close() {
	if h.memory != nil {
		h.memory.Close()
	}
	// A watcher may hold on to h, but must not keep its memory alive.
	h.engine = nil
	h.task = nil
	h.frame = nil
	h.actions = nil
	h.recorder = nil
}
