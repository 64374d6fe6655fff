package replay

import (
	"context"
	"errors"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/learners/neural"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/nn"
)

// DQN is Double DQN (van Hasselt, Guez and Silver 2016).
var DQN = agents.Agent{
	Name: "dqn", Learns: true, Doc: "Double DQN, for discrete controls; its presets are OSMBOA and DMSOA",
	New: func(task *gym.Task) (agents.Trainer, error) {
		if task.Sight.Action.Continuous() {
			return nil, errors.New("it needs discrete controls; sac takes continuous ones")
		}
		_, err := newMoves(task.Sight.Action, 0)
		return &DQNSettings{Settings: common(task), Preset: "none", Epsilon: 0.05, Explore: 0.2, Dueling: true}, err
	},
}

// DQNSettings are those of DQN.
type DQNSettings struct {
	Preset string `json:"preset" doc:"osmboa and dmsoa are the agents of Bellinger, Crowley and Tamblyn (2023)" oneof:"none osmboa dmsoa"`
	Settings
	Epsilon   float64 `json:"epsilon" doc:"the last chance of a random choice" min:"0" max:"1"`
	Explore   float64 `json:"explore" doc:"the share of the run over which that chance falls from 1" min:"0" max:"1"`
	Dueling   bool    `json:"dueling" doc:"learn a value that all choices share, and what each adds to it"`
	FreshOnly bool    `json:"fresh_only" doc:"see whether a sample is fresh, and not its age"`
	Repeats   int     `json:"repeats" doc:"if above 0, a second network holds each control for 1 to so many ticks, and then looks" min:"0" max:"64"`
}

// ApplyPreset implements agents.Presets.
func (s *DQNSettings) ApplyPreset() {
	if s.Preset == "none" {
		return
	}
	s.Steps, s.Hidden, s.Rate, s.Discount, s.Batch, s.Returns = 300_000, []int{128}, 1e-3, 0.99, 64, 3
	s.History, s.Dueling, s.PriceRamp, s.Priority = 0, false, 0, 0.6
	// The taus are our own choice. A quicker target network leaves more noise in the values than a look costs.
	if s.Preset == "osmboa" {
		s.FreshOnly, s.Tau = true, 0.005
	} else {
		s.Repeats, s.Tau = 3, 0.001
	}
}

// layOut returns a policy without its parameters.
func (s *DQNSettings) layOut(task *gym.Task) (*policy, error) {
	m, err := newMoves(task.Sight.Action, s.Repeats)
	if err != nil {
		return nil, err
	}
	p := &policy{Inputs: neural.NewInputs(task, s.History), moves: m}
	if s.FreshOnly {
		p.CapAge(task.Sight.Delay + 1)
	}
	for _, outputs := range valued(m) {
		if s.Dueling {
			outputs++
		}
		p.networks = append(p.networks, s.network(p.Width, outputs))
	}
	return p, s.checkSize(p.networks[len(p.networks)-1])
}

// valued is how many values each network has.
func valued(m *moves) []int {
	if m.repeats > 0 {
		return []int{m.choices / m.repeats, m.choices}
	}
	return []int{m.choices}
}

// Train implements agents.Trainer.
func (s *DQNSettings) Train(ctx context.Context, run *agents.Run) (agents.Tensors, error) {
	p, err := s.layOut(run.Task)
	if err != nil {
		return nil, err
	}
	return s.train(ctx, run, p, func() rule { return newDouble(s, p) })
}

// Policy implements agents.Trainer.
func (s *DQNSettings) Policy(task *gym.Task, tensors agents.Tensors) (agents.Policy, error) {
	p, err := s.layOut(task)
	if err == nil {
		err = p.restore(tensors)
	}
	if err != nil {
		return nil, err
	}
	return p.play(false), nil
}

// Footprint implements agents.Footprinter.
func (s *DQNSettings) Footprint(task *gym.Task) (bytes, policyValues int) {
	p, err := s.layOut(task)
	if err != nil {
		// Train gives the reason.
		return 0, 0
	}
	bytes, policyValues = s.footprint(task, p)
	for _, network := range p.networks {
		bytes += criticFootprint(network, s.Batch)
	}
	return bytes + 3*8*s.Batch, policyValues
}

// double is DQN's rule. The policy's networks are its critics.
type double struct {
	*DQNSettings
	policy  *policy
	critics []*critic
	passes  []*nn.Pass
	units   units
	// best is the next choice of each move of a batch, and own one critic's numbers for the choices made.
	best, own []int
	targets   []float64
}

func newDouble(s *DQNSettings, p *policy) *double {
	d := &double{DQNSettings: s, policy: p, best: make([]int, s.Batch), own: make([]int, s.Batch), targets: make([]float64, s.Batch)}
	for i, choices := range valued(p.moves) {
		c := newCritic(p.networks[i], p.parameters[i], choices, s.Batch)
		d.critics, d.passes = append(d.critics, c), append(d.passes, c.Pass)
	}
	return d
}

func (d *double) parts() []any {
	parts := []any{&d.units}
	for _, c := range d.critics {
		parts = append(parts, c.parts()...)
	}
	return parts
}

func (d *double) start(u units, random *gym.Stream) {
	d.units = u
	for _, c := range d.critics {
		c.start(random)
	}
}

func (d *double) explore(p *player, lane int, run *agents.Run) (strays bool) {
	epsilon := d.Epsilon
	if run.Share < d.Explore {
		epsilon += (1 - d.Epsilon) * (1 - run.Share/d.Explore)
	}
	p.chooseBest(lane)
	best := p.choice[lane]
	if run.Random.Float64() < epsilon {
		p.chooseEvenly(lane, &run.Random)
	}
	return p.choice[lane] != best
}

// learn has the networks pick each next choice, and the last one's target network value it.
func (d *double) learn(x *batch, pace float64, _ *gym.Stream) {
	for _, c := range d.critics {
		c.evaluate(c.parameters, x.after)
	}
	for i := range d.best {
		d.best[i] = d.policy.bestChoice(d.passes, i)
	}
	judge := d.critics[len(d.critics)-1]
	judge.evaluate(judge.target, x.after)
	values := judge.Output()
	for i, best := range d.best {
		d.targets[i] = x.rewards[i] + x.discounts[i]*d.units.value(at(values, best, i))
	}
	d.units.standardise(d.targets, d.critics...)
	for _, c := range d.critics {
		alike := d.policy.choices / c.choices
		for i, choice := range x.choices {
			d.own[i] = choice / alike
		}
		c.fit(x, d.own, d.targets, pace*d.Rate, d.Tau)
	}
}
