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
	camera   func(lane int, m gym.Moment)

	// These are all that other connections may read.
	live     uint64
	task     *gym.Task
	lanes    int
	steps    atomic.Uint64
	audience audience

	// These are set if the messages are in a mailbox.
	mailbox                   *wire.Mailbox
	memory                    *shared.Memory
	posted, answered, polling *atomic.Uint32
}

func (s *Server) host(engine *gym.Engine, share, rendered bool) *hosted {
	spec := engine.Spec()
	h := &hosted{engine: engine, task: engine.Task(), lanes: spec.Lanes}
	h.camera = h.film
	if rendered {
		h.recorder = s.NewRecorder(h.task, h.lanes)
	}
	var request, reply []byte
	if box := wire.NewMailbox(spec); share {
		// Where memory cannot be shared, the reply to make has no mailbox, and the socket serves.
		if h.memory, _ = shared.New(box.Size); h.memory != nil {
			box.Path, h.mailbox = h.memory.Path, &box
			request, reply = h.memory.Bytes[box.Request:], h.memory.Bytes[box.Reply:]
			words := vec.View[atomic.Uint32](h.memory.Bytes)
			h.posted, h.answered, h.polling = &words[box.Posted/4], &words[box.Answered/4], &words[box.Polling/4]
		}
	}
	h.frame, h.actions = wire.NewFrame(spec, reply), wire.NewActions(spec, request)
	return h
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
	h.aim()
	return h.engine.Reset(arguments.How(), &h.frame.Result)
}

func (h *hosted) step() error {
	h.aim()
	h.steps.Add(1)
	return h.engine.Step(h.actions.Values(), &h.frame.Result)
}

func (h *hosted) close() {
	if h.memory != nil {
		h.memory.Close()
	}
	// A watcher may hold on to h, but must not keep its memory alive.
	h.engine, h.task, h.frame, h.actions, h.recorder = nil, nil, nil, nil, nil
}
