package clock

import (
	"cmp"
	"context"
	"math"

	"github.com/peekgym/peekgym/agents"
)

const (
	// The ladder doubles up to topRung, and stops after so many periods in a row that are no better.
	topRung, patience = 256, 2
	// usualTrials is only for telling progress.
	usualTrials = 8
)

type search struct {
	*clock
	run *agents.Run
	// longest is the period that looks least, which is 0 if that is never.
	longest int
	tried   map[int]bool

	best   agents.Tensors
	period int
	score  float64
}

// find climbs a ladder of periods. Saving every fee may be a peak of its own, so that is always tried.
func (s *search) find(ctx context.Context) error {
	top := min(cmp.Or(s.longest, topRung), cmp.Or(s.run.Task.Rules.MaxTicks, topRung))
	for period, declines := 1, 0; period <= top && declines < patience; period *= 2 {
		if err := s.try(ctx, period); err != nil {
			return err
		}
		declines++
		if s.period == period {
			declines = 0
		}
	}
	if err := s.try(ctx, s.longest); err != nil {
		return err
	}
	for _, between := range []int{s.period * 3 / 4, s.period * 3 / 2} {
		if between < 1 || between > top {
			continue
		}
		if err := s.try(ctx, between); err != nil {
			return err
		}
	}
	if s.Trial == 1 {
		s.run.Report(s.run.Steps, 1, func() agents.Tensors { return s.best })
		return nil
	}
	return s.contend(ctx, s.period, 1, 1)
}

func (s *search) try(ctx context.Context, period int) error {
	if s.tried[period] {
		return nil
	}
	trialsLeft := float64(max(usualTrials-len(s.tried), 1))
	s.tried[period] = true
	until := s.run.Share + (1-s.run.Share)*s.Trial/(1+trialsLeft*s.Trial)
	return s.contend(ctx, period, s.Trial, until)
}

// contend trains at a period, and keeps the result if it is the best so far.
func (s *search) contend(ctx context.Context, period int, share, until float64) error {
	tensors, err := s.train(ctx, period, share, until)
	if s.best == nil {
		s.best, s.period, s.score = tensors, period, math.Inf(-1)
	}
	if err := cmp.Or(err, context.Cause(ctx)); err != nil {
		return err
	}
	score, err := s.play(ctx, tensors)
	if err != nil {
		return err
	}
	// Of equals, the later has had as much training or more, and in the ladder it looks less.
	if score >= s.score {
		s.best, s.period, s.score = tensors, period, score
	}
	return nil
}

// train runs the learner for a share of its steps, which brings the whole run's progress to until.
func (s *search) train(ctx context.Context, period int, share, until float64) (agents.Tensors, error) {
	trainer, err := s.at(s.run.Task, period, share)
	if err != nil {
		return nil, err
	}
	before := s.run.Progress
	part := agents.Run{Source: s.run.Source, Seed: s.run.Seed, Random: s.run.Random}
	part.Observer = func(p agents.Progress, snapshot func() agents.Tensors) {
		s.run.Report(before.Steps+p.Steps, until-(until-before.Share)*(1-p.Share), func() agents.Tensors {
			if s.best != nil && (until < 1 || p.Share < 1) {
				return s.best
			}
			return withPeriod(snapshot(), period)
		})
	}
	tensors, err := trainer.Train(ctx, &part)
	return withPeriod(tensors, period), err
}

// play returns a policy's mean objective. All meet the same episodes, whose seeds are far from any that people evaluate on.
func (s *search) play(ctx context.Context, tensors agents.Tensors) (float64, error) {
	const firstSeed, fewest, most, ticks = 1 << 63, 32, 2000, 200_000
	task := s.run.Task
	episodes := min(most, max(fewest, ticks/cmp.Or(task.Rules.MaxTicks, 1000)))
	if task.Outline() != nil {
		// Its ticks are dear.
		episodes = min(episodes, 2*fewest)
	}
	policy, err := s.Policy(task, tensors)
	if err != nil {
		return 0, err
	}
	played, err := agents.Evaluate(ctx, s.run.Source, policy, episodes, firstSeed)
	if err != nil {
		return 0, err
	}
	return played.Scores().DiscountedReturn.Mean, nil
}
