package agents

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/parallel"
)

// MaxEpisodes is the most episodes of one evaluation.
const MaxEpisodes = 10_000_000

// Episodes holds the totals of each episode. Episode i was seeded Seed+i.
type Episodes struct {
	Seed uint64 `json:"seed"`
	// Return sums the rewards of step, with any bonus.
	Return           []float64 `json:"return"`
	TaskReturn       []float64 `json:"task_return"`
	DiscountedReturn []float64 `json:"discounted_return"`
	Cost             []float64 `json:"cost"`
	Looks            []float64 `json:"looks"`
}

func (e *Episodes) columns() []*[]float64 {
	return []*[]float64{&e.Return, &e.TaskReturn, &e.DiscountedReturn, &e.Cost, &e.Looks}
}

// CheckEvaluation says whether so many episodes of a task can be played.
func CheckEvaluation(task *gym.Task, count int, seed uint64) error {
	switch {
	case count < 1 || count > MaxEpisodes:
		return gym.Errorf(gym.BadOption, "episodes must be from 1 to %d, not %d", MaxEpisodes, count).In("episodes")
	case seed > math.MaxUint64-uint64(count):
		return gym.Errorf(gym.BadOption, "the seeds of an evaluation must be below 2^64").In("seed")
	case task.Rules.MaxTicks == 0 && task.Rules.MaxDecisions == 0:
		return gym.Errorf(gym.BadOption, "an evaluation needs episodes that are sure to end: set max_ticks above 0").In("max_ticks")
	}
	return nil
}

// Evaluate plays a policy for count episodes, on all cores.
func Evaluate(ctx context.Context, source Source, policy Policy, count int, seed uint64) (*Episodes, error) {
	if err := CheckEvaluation(source.Task, count, seed); err != nil {
		return nil, err
	}
	episodes := &Episodes{Seed: seed}
	for _, column := range episodes.columns() {
		*column = make([]float64, count)
	}
	workers := parallel.Cores()
	lanes := min(max(count/(2*workers), 32), 1024)
	failures := make([]error, (count+lanes-1)/lanes)
	parallel.NewTeam(workers, func(_, job int) {
		failures[job] = episodes.play(ctx, source, policy, job*lanes, min(lanes, count-job*lanes))
	}).Run(len(failures))
	return episodes, cmp.Or(failures...)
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
	env, err := source.Open(gym.Batch{Lanes: lanes, Threads: 1})
	if err != nil {
		return err
	}
	defer env.Close()
	spec, seed := env.Spec(), e.Seed+uint64(first)
	out, actions := gym.NewResult(spec), make([]float32, lanes*source.Task.Sight.Action.Width())
	if err := env.Reset(gym.Seeded(seed), out); err != nil {
		return err
	}
	act, weights, done := policy(Streams(seed, lanes)), slices.Repeat([]float64{1}, lanes), make([]bool, lanes)
	for slices.Contains(done, false) {
		act(actions, out.Observation)
		if err := cmp.Or(context.Cause(ctx), env.Step(source.Task.Flatten(actions), out)); err != nil {
			return err
		}
		for lane := range lanes {
			if !done[lane] {
				outcome := spec.Outcome(out, lane)
				e.add(first+lane, outcome, weights[lane])
				weights[lane], done[lane] = weights[lane]*outcome.Discount, out.Done(lane)
			}
		}
	}
	return nil
}

func (e *Episodes) add(episode int, outcome gym.Outcome, weight float64) {
	e.Return[episode] += outcome.Reward
	e.TaskReturn[episode] += outcome.TaskReward
	e.DiscountedReturn[episode] += weight * outcome.Reward
	e.Cost[episode] += outcome.Cost
	if outcome.Looked {
		e.Looks[episode]++
	}
}
