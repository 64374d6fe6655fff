package pg

import (
	"context"
	"slices"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/memory"
	"github.com/peekgym/peekgym/internal/parallel"
	"github.com/peekgym/peekgym/internal/vec"
)

// chunk is the most samples in one pass, whose layers then stay in cache.
const chunk = 128

// rule moves a policy, given a rollout with its advantages.
type rule interface {
	// start takes what it needs from the run's stream, before the first update.
	start(random *gym.Stream)
	// advance does a chunk of an update. pace falls from 1 to 0 under annealing.
	advance(r *rollout, pace float64) (finished bool)
	// parts points to its variables, for a checkpoint.
	parts() []any
}

type phase int

// The last three repeat.
const (
	starting phase = iota
	warmingUp
	collecting
	valuing
	updating
)

// learner works a chunk at a time, and keeps its place in variables. One update
// of a large network takes minutes, so it must be able to stop and resume within one.
type learner struct {
	*Settings
	run       *agents.Run
	policy    *policy
	collector *collector
	warmUp    *warmUp
	rule      rule
	critic    *critic
	// The policy, the critic and the predictor share nothing, so they learn side by side.
	updates *parallel.Team

	phase   phase
	updated [3]bool
	// settled is the policy's parameters after the last whole update that left them finite.
	settled []float32
}

func newLearner(ctx context.Context, s *Settings, c *collector, r rule) *learner {
	l := &learner{
		Settings: s, run: c.run, policy: c.policy, collector: c, warmUp: newWarmUp(c), rule: r, critic: newCritic(c.policy.Inputs, s),
		settled: memory.Make[float32](len(c.policy.parameters)),
	}
	l.updates = parallel.NewTeam(2, func(_, network int) { l.update(ctx, network) })
	return l
}

func (l *learner) parts() []any {
	own := []any{&l.phase, &l.updated, &l.settled, &l.policy.parameters, &l.policy.Shift, &l.policy.Scale}
	if l.policy.predictor != nil {
		own = append(own, l.policy.predictor.parts()...)
	}
	return slices.Concat(own, l.collector.parts(), l.warmUp.parts(), l.rule.parts(), l.critic.parts())
}

func (l *learner) tensors() agents.Tensors {
	return l.policy.tensors(l.settled, make([]float32, len(l.settled)))
}

// advance does the next piece of work.
func (l *learner) advance() error {
	r := &l.collector.rollout
	switch l.phase {
	case starting:
		l.policy.initialise(l.Deviation, l.Sharpness, &l.run.Random)
		l.phase = warmingUp
	case warmingUp:
		if finished, err := l.warmUp.advance(); !finished {
			return err
		}
		l.rule.start(&l.run.Random)
		l.critic.start(&l.run.Random)
		l.phase = collecting
	case collecting:
		if full, err := l.collector.collect(); !full {
			return err
		}
		l.phase = valuing
	case valuing:
		if l.critic.value(r) {
			r.estimate(l.Lambda)
			l.phase = updating
		}
	case updating:
		l.updates.Run(len(l.updated))
		if l.updated == [3]bool{true, true, true} {
			return l.settle()
		}
	}
	return nil
}

// update works on one network until it is done, or the run has to be saved.
func (l *learner) update(ctx context.Context, network int) {
	pace := 1.0
	if l.Anneal {
		pace = 1 - l.run.Share
	}
	r := &l.collector.rollout
	for !l.updated[network] {
		switch {
		case network == 0:
			l.updated[network] = l.rule.advance(r, pace)
		case network == 1:
			l.updated[network] = l.critic.fit(r, pace*l.CriticRate)
		case l.policy.predictor != nil:
			l.policy.predictor.fit(pace)
			fallthrough
		default:
			l.updated[network] = true
		}
		if l.run.Due(ctx) {
			return
		}
	}
}

// settle ends an update.
func (l *learner) settle() error {
	if !vec.Finite(l.policy.parameters) || !vec.Finite(l.critic.parameters) {
		return agents.ErrDiverged
	}
	if l.LastDeviation > 0 {
		l.policy.capDeviations(l.Deviation + l.run.Share*(l.LastDeviation-l.Deviation))
	}
	copy(l.settled, l.policy.parameters)
	l.phase, l.updated = collecting, [3]bool{}
	steps := l.run.Steps + l.samples()
	l.run.Report(steps, min(1, float64(steps)/float64(l.Steps)), l.tensors)
	return nil
}
