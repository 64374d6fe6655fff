// Package pg holds the policy-gradient agents, TRPO and PPO. They share one
// policy, one collector and one critic, and differ in the rule that moves the policy.
package pg

import (
	"context"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/learners/neural"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/memory"
)

// Settings are those that both update rules have.
type Settings struct {
	Steps         int     `json:"steps" doc:"decisions to learn from" min:"1"`
	Lanes         int     `json:"lanes" doc:"environments played at once" min:"1" max:"65536"`
	Batch         int     `json:"batch" doc:"decisions between updates" min:"2" max:"1048576"`
	Hidden        []int   `json:"hidden" doc:"the sizes of the tanh layers, in the policy and in the critic" min:"1" max:"2048"`
	History       int     `json:"history" doc:"earlier observations and own actions that the policy sees" min:"0" max:"64"`
	Predict       bool    `json:"predict" doc:"where it can, learn the dynamics from the looks, and show the policy an estimate in place of a stale or rough sample"`
	CountTicks    bool    `json:"count_ticks" doc:"with predict, count the ticks, and plan for the time limit"`
	Horizon       int     `json:"horizon" doc:"if above 0, most training episodes are cut after so many ticks, to meet more starts" min:"0"`
	Discount      float64 `json:"discount" doc:"per tick" above:"0" max:"1"`
	Lambda        float64 `json:"lambda" doc:"the factor of generalised advantage estimation" min:"0" max:"1"`
	Entropy       float64 `json:"entropy" doc:"the weight of the policy's entropy" min:"0"`
	LookEntropy   float64 `json:"look_entropy" doc:"the share of that weight for the choice of looks" min:"0"`
	Deviation     float64 `json:"deviation" doc:"a Gaussian head's first deviation, in halves of its field's range" above:"0" max:"100"`
	LastDeviation float64 `json:"last_deviation" doc:"if above 0, a cap on the deviation falls evenly from the first to this" min:"0" max:"100"`
	Sharpness     float64 `json:"sharpness" doc:"the scale of the first layer's first weights" above:"0" max:"100"`
	Epochs        int     `json:"epochs" doc:"passes of Adam over each batch" min:"1"`
	Minibatch     int     `json:"minibatch" doc:"decisions in each step of Adam" min:"1"`
	CriticRate    float64 `json:"critic_rate" doc:"the critic's step size" above:"0"`
	MaxNorm       float64 `json:"max_norm" doc:"the longest gradient that Adam is given" above:"0"`
	Anneal        bool    `json:"anneal" doc:"let step sizes and the entropy's weight fall evenly to 0"`
	PriceRamp     float64 `json:"price_ramp,omitzero" doc:"the share of the run over which the price that it learns from rises from 0" min:"0" max:"1"`
	SampleLooks   bool    `json:"sample_looks" doc:"when playing, draw the look and do not take the likeliest"`
}

// common returns the defaults that suit the task's sensing. Those for the task itself are its [gym.Tuning].
func common(task *gym.Task) Settings {
	s := Settings{
		Steps: 1_000_000, Lanes: 32, Batch: 2048, Hidden: []int{64, 64}, Discount: min(task.Rules.Discount, 0.99), Lambda: 0.95,
		Entropy: 0.02, LookEntropy: 1, Sharpness: 1, Deviation: 1.5, MaxNorm: 0.5, Anneal: true,
	}
	sight := &task.Sight
	if sight.Action.Has(gym.RoleLook) {
		s.History = 1
		s.Entropy = 0.008
		// Without the age, a greedy policy that misses once sees the same again, and never looks.
		s.SampleLooks = !sight.Observation.Has(gym.RoleAge)
	}
	if sight.Action.Has(gym.RoleBeta) {
		s.History = 3
		s.Discount = min(s.Discount, 0.97)
		s.Deviation = 1
	}
	if sight.Delay > 0 || sight.Lossy {
		// The state is now the last sample, and the controls since it was taken.
		const longest = 16
		s.History = min(max(s.History, sight.Delay, 1), longest)
	}
	if task.Description.Hidden > 0 || sight.Readings != nil {
		// No one sample shows the state.
		s.History = max(s.History, 4)
	}
	// Under noise a predictor is trusted over rough samples, which another's simulator may be too hard for.
	s.Predict = canPredict(task) && (task.Outline() == nil || !sight.Action.Has(gym.RoleBeta))
	if s.Predict {
		s.PriceRamp = 0.3
		s.History = 0
	}
	if s.Predict && task.Outline() != nil {
		// Another's observation may not be all of its state.
		s.History = 1
	}
	if s.Predict && !sight.Observation.Continuous() {
		// A belief changes abruptly with a look, and a policy that is sure too soon keeps looks that no longer pay.
		s.Steps, s.Entropy, s.Lambda, s.PriceRamp = 2_000_000, 0.12, 0.85, 0.4
	}
	s.CountTicks = s.Predict && task.Rules.MaxTicks > 0 && math.Pow(task.Rules.Discount, float64(task.Rules.MaxTicks)) > 0.1
	if sight.Action.Continuous() && !sight.Direct {
		s.Steps, s.Lanes, s.Batch = 12_000_000, 128, 8192
	}
	return s
}

func (s *Settings) newPolicy(task *gym.Task) (*policy, error) {
	const maxLayers, maxValues = 8, 1 << 28
	width := neural.NewInputs(task, s.History).Width
	if len(s.Hidden) > maxLayers || width*max(s.Batch+s.Lanes, slices.Max(append([]int{4096}, s.Hidden...))) > maxValues {
		return nil, fmt.Errorf("a network with %d inputs and %d hidden layers is too large for this batch", width, len(s.Hidden))
	}
	p, size := s.layOut(task)
	p.parameters = memory.Make[float32](size)
	return p, nil
}

// footprint estimates the bytes of all but the rule.
func (s *Settings) footprint(task *gym.Task) int {
	p, size := s.layOut(task)
	fields := p.Action.Width()
	// The parameters are held as they are, and as the last update left them.
	actor := 2*4*size + p.network.PassFootprint(min(s.Lanes, chunk))
	valuer := criticNetwork(p.Width, s.Hidden)
	critic := 4*valuer.Size() + s.descentFootprint(valuer, valuer.Size())
	rollout := s.mostRows()*(4*p.Width+8) + s.samples()*(4*fields+int(unsafe.Sizeof(decision{}))+2*8)
	// A lane has a row, an action and its draws, two counts of ticks, two flags and a running return.
	lanes := s.Lanes*(4*p.Width+2*4*fields+2*8+2+8) + agents.StartFootprint(task, s.Lanes)
	if p.predictor != nil {
		lanes += p.predictor.footprint() + s.Lanes*(4*p.predictor.width+48)
	}
	return actor + critic + rollout + lanes + warmUpFootprint(task, s.Lanes, p.Width)
}

func (s *Settings) train(ctx context.Context, run *agents.Run, newRule func(*policy) rule) (agents.Tensors, error) {
	p, err := s.newPolicy(run.Task)
	if err != nil {
		return nil, err
	}
	c, err := newCollector(run, p, s)
	if err != nil {
		return nil, err
	}
	defer c.experience.Close()
	l := newLearner(ctx, s, c, newRule(p))
	if err := run.Keep(ctx, c.experience, l.parts()...); err != nil {
		return nil, err
	}
	run.Report(run.Steps, run.Share, l.tensors)
	for err == nil && run.Steps < s.Steps && run.Proceed(ctx) {
		err = l.advance()
	}
	if run.Steps == 0 {
		return nil, err
	}
	// The run is over, so its memory can serve. Fresh memory would hold up an interrupt.
	return p.tensors(l.settled, p.parameters), err
}

// Policy implements agents.Trainer.
func (s *Settings) Policy(task *gym.Task, tensors agents.Tensors) (agents.Policy, error) {
	// The tensors say whether there is a predictor, since a file need not have the setting.
	stored := *s
	stored.Predict = tensors[countsName].Values != nil || tensors[regressionName].Values != nil
	p, err := stored.newPolicy(task)
	if err == nil {
		err = p.restore(tensors)
	}
	if err != nil {
		return nil, err
	}
	return p.play(s.SampleLooks), nil
}
