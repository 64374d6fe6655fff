package verbs

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/server"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/vec"
)

// play describes a policy file, and then answers its client's observations with actions until that leaves.
// With no task, the policy plays its own.
func (t team) play(_ context.Context, d *server.Dialog, request wire.Job) (any, error) {
	var arguments struct {
		Policy []byte `json:"policy"`
	}
	if err := wire.Decode(request.Arguments, &arguments); err != nil {
		return nil, err
	}
	trained, err := agents.Decode(arguments.Policy)
	if err != nil {
		return nil, gym.Errorf(gym.BadOption, "this is not a usable policy file: %v", err).In("policy")
	}
	if request.Task == "" {
		request.TaskRef = wire.TaskRef{Task: trained.Task, Options: trained.Options}
	}
	task, err := d.Catalog.Task(request.Task, request.Options)
	if err != nil {
		return nil, err
	}
	policy, err := t.roster.Policy(trained, task)
	if err != nil {
		return nil, gym.AsError(err, gym.BadOption)
	}
	p := &player{task: task, policy: policy}
	call := asText(map[string]any{
		"agent": trained.Agent, "task": trained.Task, "title": task.Title(), "options": trained.Options, "settings": trained.Settings,
		"seed": trained.Seed, "steps": trained.Steps, "spec": task.Spec(gym.Batch{}),
	})
	for {
		answer, err := d.Exchange(call)
		if err != nil {
			return nil, err
		}
		call, err = p.respond(answer)
		if err != nil {
			call = asText(wire.Failure{Error: gym.AsError(err, wire.BadRequest)})
		}
	}
}

func asText(value any) server.Message {
	text, _ := json.Marshal(value) // All of these have been JSON before.
	return server.Message{Text: true, Content: text}
}

// player follows an episode in each of its lanes.
type player struct {
	task   *gym.Task
	policy agents.Policy
	// together plays the lanes that began at once. One that has begun again since has its own in apart.
	together agents.Actor
	apart    []agents.Actor

	observations, actions []float32
}

// beginning starts new episodes, whose streams are those of an evaluation's from Seed on.
type beginning struct {
	Lanes int    `json:"lanes"`
	Seed  uint64 `json:"seed"`
	// Mask, if given, chooses among the lanes that there are.
	Mask wire.Mask `json:"mask"`
}

func (p *player) respond(m server.Message) (server.Message, error) {
	if !m.Text {
		actions, err := p.act(m.Content)
		return server.Message{Content: vec.Bytes(actions)}, err
	}
	var b beginning
	if err := wire.Decode(m.Content, &b); err != nil {
		return server.Message{}, err
	}
	return asText(struct{}{}), p.begin(b)
}

func (p *player) begin(b beginning) error {
	if b.Mask == nil {
		batch := gym.Batch{Lanes: b.Lanes}
		if err := batch.Check(); err != nil {
			return err
		}
		p.together = p.policy(agents.Streams(b.Seed, batch.Lanes))
		p.apart = make([]agents.Actor, batch.Lanes)
		p.observations = make([]float32, batch.Lanes*p.task.Sight.Observation.Width())
		p.actions = make([]float32, batch.Lanes*p.task.Sight.Action.Width())
		return nil
	}
	if len(b.Mask) != len(p.apart) {
		return gym.Errorf(gym.BadReset, "the mask has %d entries for %d lanes", len(b.Mask), len(p.apart)).In("mask")
	}
	for lane, chosen := range b.Mask {
		if chosen {
			p.apart[lane] = p.policy(agents.Streams(b.Seed+uint64(lane), 1))
		}
	}
	return nil
}

func (p *player) act(rows []byte) ([]float32, error) {
	if p.together == nil || len(rows) != len(vec.Bytes(p.observations)) {
		return nil, gym.Errorf(wire.BadRequest, "a row of float32 is needed for each of the %d lanes that have begun", len(p.apart))
	}
	copy(vec.Bytes(p.observations), rows)
	space := p.task.Sight.Observation
	observed, fields := space.Width(), p.task.Sight.Action.Width()
	for row := range slices.Chunk(p.observations, observed) {
		if !vec.Finite(row) || !space.Continuous() && !space.Contains(row) {
			return nil, gym.Errorf(wire.BadRequest, "the observation %.6g is not in %s", row[:min(len(row), 12)], space)
		}
	}
	if slices.ContainsFunc(p.apart, func(own agents.Actor) bool { return own == nil }) {
		p.together(p.actions, p.observations)
	}
	for lane, own := range p.apart {
		if own != nil {
			own(p.actions[lane*fields:][:fields], p.observations[lane*observed:][:observed])
		}
	}
	return p.task.Flatten(p.actions), nil
}
