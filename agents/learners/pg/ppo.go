package pg

import (
	"context"
	"math"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
)

// PPO is proximal policy optimisation (Schulman et al. 2017).
var PPO = agents.Agent{
	Name: "ppo", Learns: true, Revision: "0.2.0", Doc: "Proximal policy optimisation, for any task",
	New: func(task *gym.Task) (agents.Trainer, error) {
		s := &PPOSettings{Settings: common(task), Rate: 4e-3, Clip: 0.2}
		s.Epochs, s.Minibatch, s.CriticRate = 5, 256, 6e-3
		return s, nil
	},
}

// PPOSettings are those of PPO.
type PPOSettings struct {
	Settings
	Rate float64 `json:"rate" doc:"the policy's step size" above:"0"`
	Rein float64 `json:"rein" doc:"the weight of a pull on a Gaussian's mean, where it lies outside its field" min:"0"`
	Clip float64 `json:"clip" doc:"how far from 1 the ratio of a decision's chances may be pushed" above:"0"`
}

// Train implements agents.Trainer.
func (s *PPOSettings) Train(ctx context.Context, run *agents.Run) (agents.Tensors, error) {
	return s.train(ctx, run, func(p *policy) rule {
		return &proximal{s, p, p.newPass(s.descentChunk()), s.newDescent(p.parameters)}
	})
}

// Footprint implements agents.Footprinter.
func (s *PPOSettings) Footprint(task *gym.Task) (bytes, policyValues int) {
	p, size := s.layOut(task)
	return s.footprint(task) + s.descentFootprint(p.network, size), size
}

// proximal is PPO's rule.
type proximal struct {
	*PPOSettings
	policy  *policy
	through *pass
	*descent
}

func (x *proximal) advance(r *rollout, pace float64) (finished bool) {
	p := x.policy
	samples, weight := x.nextChunk()
	p.forward(x.through, r, samples, p.parameters)
	for k, i := range samples {
		c, advantage := x.through.column(k), r.advantages[i]
		ratio := p.ratio(c, r, i)
		if advantage > 0 && ratio > 1+x.Clip || advantage < 0 && ratio < 1-x.Clip {
			advantage = 0
		}
		// Adam descends, so the objective's sign is turned.
		p.ascend(c, r.drawsOf(i), -weight*ratio*advantage, -weight*pace*x.Entropy)
		if x.Rein > 0 {
			p.rein(c, r.drawsOf(i), weight*x.Rein)
		}
	}
	x.through.backward(x.adam.Gradient, p.parameters)
	return x.finishChunk(pace * x.Rate)
}

// forward runs some samples of a rollout through the policy.
func (p *policy) forward(through *pass, r *rollout, samples []int, parameters []float32) {
	for k, i := range samples {
		p.Load(through.Input(), k, r.row(i))
	}
	through.forward(parameters)
}

// ratio is a decision's chance now over its chance when it was made. The cap keeps gradients finite.
func (p *policy) ratio(c column, r *rollout, i int) float64 {
	return math.Exp(min(p.logChance(c, r.drawsOf(i))-r.decisions[i].logChance, 20))
}
