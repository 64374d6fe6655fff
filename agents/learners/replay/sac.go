package replay

import (
	"context"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/learners/neural"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/nn"
)

// SAC is the soft actor-critic (Haarnoja et al. 2018), with a categorical head for the discrete fields (Delalleau et al. 2019).
var SAC = agents.Agent{
	Name: "sac", Learns: true, Doc: "Soft actor-critic, with a categorical head for the look",
	New: func(task *gym.Task) (agents.Trainer, error) {
		action := task.Sight.Action
		s := &SACSettings{
			Settings: common(task), ActorRate: 2e-3, Critics: 2, Entropy: -1, ChoiceEntropy: 0.7, Temperature: 0.2, TemperatureRate: 0.02,
			// Without the age, a greedy policy that misses once sees the same again, and never looks.
			SampleLooks: action.Has(gym.RoleLook) && !task.Sight.Observation.Has(gym.RoleAge),
		}
		// A longer return would hold the draws of an older policy.
		s.Returns = 1
		_, err := newMoves(action, 0)
		return s, err
	},
}

// SACSettings are those of SAC.
type SACSettings struct {
	Settings
	ActorRate       float64 `json:"actor_rate" doc:"the policy's step size" above:"0"`
	Critics         int     `json:"critics" doc:"networks of values, of which the least is believed" min:"1" max:"4"`
	Entropy         float64 `json:"entropy" doc:"the entropy aimed at for each continuous field, whose range counts as 2" min:"-3" max:"0.6"`
	ChoiceEntropy   float64 `json:"choice_entropy" doc:"the entropy aimed at for the discrete fields, as a share of the most; it is annealed too" min:"0" max:"1"`
	Temperature     float64 `json:"temperature" doc:"the first weight of each entropy, in units of the values' spread" above:"0" max:"10"`
	TemperatureRate float64 `json:"temperature_rate" doc:"the step size of that weight's logarithm" min:"0" max:"1"`
	SampleLooks     bool    `json:"sample_looks" doc:"when playing, draw the discrete fields and do not take the likeliest"`
}

// layOut returns a policy without its parameters. Its outputs are the choices' logits, the levels' means, and what sets their deviations.
func (s *SACSettings) layOut(task *gym.Task) (*policy, error) {
	m, err := newMoves(task.Sight.Action, 0)
	if err != nil {
		return nil, err
	}
	p := &policy{Inputs: neural.NewInputs(task, s.History), moves: m}
	p.networks = []nn.Network{s.network(p.Width, m.choices+2*len(m.continuous))}
	return p, s.checkSize(p.networks[0])
}

// criticNetwork takes the levels as inputs, and duels if there is more than one choice.
func (s *SACSettings) criticNetwork(p *policy) nn.Network {
	outputs := p.choices
	if p.choices > 1 {
		outputs++
	}
	return s.network(p.Width+len(p.continuous), outputs)
}

// Train implements agents.Trainer.
func (s *SACSettings) Train(ctx context.Context, run *agents.Run) (agents.Tensors, error) {
	p, err := s.layOut(run.Task)
	if err != nil {
		return nil, err
	}
	return s.train(ctx, run, p, func() rule { return newSoft(s, p) })
}

// Policy implements agents.Trainer.
func (s *SACSettings) Policy(task *gym.Task, tensors agents.Tensors) (agents.Policy, error) {
	p, err := s.layOut(task)
	if err == nil {
		err = p.restore(tensors)
	}
	if err != nil {
		return nil, err
	}
	return p.play(s.SampleLooks), nil
}

// Footprint implements agents.Footprinter.
func (s *SACSettings) Footprint(task *gym.Task) (bytes, policyValues int) {
	p, err := s.layOut(task)
	if err != nil {
		// Train gives the reason.
		return 0, 0
	}
	bytes, policyValues = s.footprint(task, p)
	critic := s.criticNetwork(p)
	bytes += s.Critics * (4*critic.Size() + criticFootprint(critic, s.Batch))
	return bytes + softFootprint(p, s.Batch), policyValues
}
