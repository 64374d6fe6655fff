package agents

import (
	"cmp"
	"context"
	"math"

	"golang.org/x/sync/errgroup"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/parallel"
)

// MaxEpisodes is the most episodes of one evaluation.
const MaxEpisodes = 10_000_000

// EvaluationVersion is the format of a saved evaluation.
const EvaluationVersion = 2

// Episodes holds the totals of each episode. Episode i was seeded Seed+i.
type Episodes struct {
	Seed uint64 `json:"seed"`
	gym.Totals
}

// Check says whether every measure has the same number of episodes.
func (e *Episodes) Check() error {
	for _, column := range e.Columns() {
		if len(*column) != len(e.Return) || len(e.Return) == 0 {
			return gym.Errorf(gym.BadOption, "every measure must have a value for each episode")
		}
	}
	return nil
}

// CheckEvaluation says whether so many episodes of a task can be played.
func CheckEvaluation(task *gym.Task, count int, seed uint64) error {
	switch {
	case count < 1 || count > MaxEpisodes:
		return gym.Errorf(gym.BadOption, "episodes must be from 1 to %d, not %d", MaxEpisodes, count).In("episodes")
	case seed > math.MaxUint64-uint64(count):
		return gym.Errorf(gym.BadOption, "the seeds of an evaluation must be below 2^64").In("seed")
	case task.Rules.MaxTicks == 0 && task.Rules.MaxDecisions == 0 && task.Outline() == nil: // One outside may have a limit that we cannot see.
		return gym.Errorf(gym.BadOption, "an evaluation needs episodes that are sure to end: set max_ticks above 0").In("max_ticks")
	}
	return nil
}

// Evaluate plays a policy for count episodes, on all cores.
func Evaluate(ctx context.Context, source Source, policy Policy, count int, seed uint64) (*Episodes, error) {
	if err := CheckEvaluation(source.Task, count, seed); err != nil {
		return nil, err
	}
	episodes := &Episodes{seed, gym.NewTotals(count)}
	var group errgroup.Group
	group.SetLimit(parallel.Cores())
	lanes := min(max(count/(2*parallel.Cores()), 32), 1024)
	if source.Task.Outline() != nil {
		// Its lanes tick one after another, and each may take long to make.
		group.SetLimit(1)
		lanes = 32
	}
	for first := 0; first < count; first += lanes {
		group.Go(func() error { return episodes.play(ctx, source, policy, first, min(lanes, count-first)) })
	}
	return episodes, group.Wait()
}

// Streams returns the policy's own streams for the episodes seeded from seed on.
func Streams(seed uint64, count int) []gym.Stream {
	streams := make([]gym.Stream, count)
	for i := range streams {
		streams[i] = new(gym.Stream(seed + uint64(i))).Split()
	}
	return streams
}

func (e *Episodes) play(ctx context.Context, source Source, policy Policy, first, lanes int) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	batch := gym.Batch{Lanes: lanes, Threads: 1, Totals: true}
	if source.Task.Outline() != nil {
		batch.Autoreset = gym.Once
	}
	env, err := source.Open(batch)
	if err != nil {
		return err
	}
	defer env.Close()
	spec, seed := env.Spec(), e.Seed+uint64(first)
	out, actions := gym.NewResult(spec), make([]float32, lanes*source.Task.Sight.Action.Width())
	if err := env.Reset(gym.Seeded(seed), out); err != nil {
		return err
	}
	act, done := policy(Streams(seed, lanes)), make([]bool, lanes)
	for running := lanes; running > 0; {
		act(actions, out.Observation)
		if err := cmp.Or(context.Cause(ctx), env.Step(source.Task.Flatten(actions), out)); err != nil {
			return err
		}
		for lane := range lanes {
			if done[lane] || !out.Done(lane) {
				continue
			}
			for i, column := range e.Columns() {
				(*column)[first+lane] = (*out.Totals.Columns()[i])[lane]
			}
			done[lane] = true
			running--
		}
	}
	return nil
}
