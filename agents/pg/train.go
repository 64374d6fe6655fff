package pg

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/parallel"
	"github.com/peekgym/peekgym/internal/vec"
)

// Settings are those that both update rules have.
type Settings struct {
	Steps       int     `json:"steps" doc:"decisions to learn from" min:"1"`
	Lanes       int     `json:"lanes" doc:"environments played at once" min:"1" max:"65536"`
	Batch       int     `json:"batch" doc:"decisions between updates" min:"2" max:"1048576"`
	Hidden      []int   `json:"hidden" doc:"the sizes of the tanh layers, in the policy and in the critic" min:"1" max:"2048"`
	History     int     `json:"history" doc:"earlier observations and own actions that the policy sees" min:"0" max:"64"`
	Horizon     int     `json:"horizon" doc:"if above 0, most training episodes are cut after so many ticks, to meet more starts" min:"0"`
	Discount    float64 `json:"discount" doc:"per tick" above:"0" max:"1"`
	Lambda      float64 `json:"lambda" doc:"the factor of generalised advantage estimation" min:"0" max:"1"`
	Entropy     float64 `json:"entropy" doc:"the weight of the policy's entropy" min:"0"`
	Deviation   float64 `json:"deviation" doc:"a Gaussian head's first deviation, in halves of its field's range" above:"0" max:"100"`
	Epochs      int     `json:"epochs" doc:"passes of Adam over each batch" min:"1"`
	Minibatch   int     `json:"minibatch" doc:"decisions in each step of Adam" min:"1"`
	CriticRate  float64 `json:"critic_rate" doc:"the critic's step size" above:"0"`
	MaxNorm     float64 `json:"max_norm" doc:"the longest gradient that Adam is given" above:"0"`
	Anneal      bool    `json:"anneal" doc:"let step sizes and the entropy's weight fall evenly to 0"`
	SampleLooks bool    `json:"sample_looks" doc:"when playing, draw the look and do not take the likeliest"`
}

// common returns the defaults that depend on the task alone.
func common(task *gym.Task) Settings {
	s := Settings{
		Steps: 1_000_000, Lanes: 32, Batch: 2048, Hidden: []int{64, 64}, Discount: min(task.Rules.Discount, 0.99), Lambda: 0.95,
		Entropy: 0.02, Deviation: 1.5, MaxNorm: 0.5, Anneal: true,
	}
	if _, balances := task.Dynamics.(gym.Model); balances {
		// A pendulum's return is decided early; the rest of its episode teaches little.
		s.Horizon = 70
	}
	switch task.Rules.Sensing {
	case "skip":
		// Without the age, a greedy policy that misses once sees the same again, and never looks.
		s.History, s.SampleLooks, s.Entropy = 1, !task.Rules.ShowAge, 0.008
	case "noise":
		s.History, s.Discount, s.Horizon, s.Deviation = 3, min(s.Discount, 0.97), 0, 1
	}
	if task.Sight.Action.Continuous() && !task.Sight.Direct {
		s.Steps, s.Lanes, s.Batch = 12_000_000, 128, 8192
	}
	return s
}

// rule moves a policy, given a rollout with its advantages. pace falls from 1 to 0 under annealing.
type rule func(r *rollout, pace float64)

func (s *Settings) newPolicy(task *gym.Task) (*policy, error) {
	const maxLayers, maxValues = 8, 1 << 28
	width := newInputs(task, s.History).width
	if len(s.Hidden) > maxLayers || width*max(s.Batch+s.Lanes, slices.Max(append([]int{4096}, s.Hidden...))) > maxValues {
		return nil, fmt.Errorf("a network with %d inputs and %d hidden layers is too large for this batch", width, len(s.Hidden))
	}
	return newPolicy(task, s.Hidden, s.History), nil
}

func (s *Settings) train(ctx context.Context, run *agents.Run, newRule func(p *policy, samples int) rule) (agents.Tensors, error) {
	p, err := s.newPolicy(run.Task)
	if err != nil {
		return nil, err
	}
	p.initialise(s.Deviation, &run.Random)
	c, err := newCollector(run, p, s)
	if err != nil {
		return nil, err
	}
	defer c.env.Close()
	if err := c.warmUp(); err != nil {
		return nil, err
	}
	samples, pace := len(c.decisions), 1.0
	improve, critic := newRule(p, samples), newCritic(p.inputs, s.Hidden, s.minibatches(&run.Random, samples), &run.Random)
	// The two networks share nothing, so each learns on a core of its own.
	updates := parallel.NewTeam(2, func(_, job int) {
		if job == 0 {
			improve(&c.rollout, pace)
		} else {
			critic.fit(&c.rollout, pace*s.CriticRate, s.MaxNorm)
		}
	})
	for snapshot := p.tensors; run.Steps < s.Steps && ctx.Err() == nil; {
		if err := c.collect(); err != nil {
			return p.tensors(), err
		}
		critic.value(&c.rollout)
		c.estimate(s.Lambda)
		if s.Anneal {
			pace = 1 - run.Share
		}
		if updates.Run(2); !vec.Finite(p.parameters) || !vec.Finite(critic.parameters) {
			return nil, errors.New("training diverged: lower the step sizes")
		}
		run.Report(run.Steps+samples, min(1, float64(run.Steps+samples)/float64(s.Steps)), snapshot)
	}
	return p.tensors(), nil
}

func (s *Settings) minibatches(random *gym.Stream, samples int) *minibatches {
	return newMinibatches(random, samples, s.Epochs, s.Minibatch)
}

// Policy implements agents.Trainer.
func (s *Settings) Policy(task *gym.Task, tensors agents.Tensors) (agents.Policy, error) {
	p, err := s.newPolicy(task)
	if err == nil {
		err = p.restore(tensors)
	}
	if err != nil {
		return nil, err
	}
	return p.play(s.SampleLooks), nil
}
