package planner

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
)

// ClockSettings are the clock's.
type ClockSettings struct {
	Settings
	Period int `json:"period" doc:"the ticks between looks; 0 finds the best by playing" min:"0"`
}

// Train implements agents.Trainer.
func (s *ClockSettings) Train(ctx context.Context, run *agents.Run) (agents.Tensors, error) {
	w, err := newWorld(run.Task)
	if err != nil {
		return nil, err
	}
	if s.Period > longest(run.Task) {
		return nil, fmt.Errorf("the period can be at most %d here", longest(run.Task))
	}
	if s.Period > 0 || longest(run.Task) == 1 {
		return s.solve(ctx, w, max(s.Period, 1))
	}
	first, err := s.solve(ctx, w, 1)
	if err != nil {
		return nil, err
	}
	return s.bestClock(ctx, run, w, first)
}

// bestClock finds the period of most discounted return, by playing. solved is any policy for this task.
// The return has two peaks, one that balances and one that saves the fees, so it climbs from both ends.
func (s *Settings) bestClock(ctx context.Context, run *agents.Run, w *world, solved agents.Tensors) (agents.Tensors, error) {
	const patience = 3
	var best agents.Tensors
	var most float64
	untried := clockPeriods(run.Task)
	for range 2 {
		for declines := 0; declines < patience && len(untried) > 0; untried = untried[1:] {
			tensors, err := s.withPeriod(ctx, w, solved, untried[0])
			if err != nil {
				return nil, err
			}
			returns, err := s.try(ctx, run, tensors, 0)
			if err != nil {
				return nil, err
			}
			if mean := agents.EstimateOf(returns).Mean; best == nil || mean > most {
				best, most, declines = tensors, mean, 0
			} else {
				declines++
			}
		}
		slices.Reverse(untried)
	}
	return best, nil
}

// withPeriod puts a policy on a clock. Only a held control depends on the period, and must be solved again.
func (s *Settings) withPeriod(ctx context.Context, w *world, solved agents.Tensors, period int) (agents.Tensors, error) {
	if w.holds() && int(solved["period"].Values[0]) != period {
		return s.solve(ctx, w, period)
	}
	tensors := maps.Clone(solved)
	tensors["period"] = list(float32(period))
	return tensors, nil
}

// clockPeriods lists the periods worth trying. It passes over the long ones that take as many looks as a shorter one.
// The last looks as seldom as the sensing allows, which may be never.
func clockPeriods(task *gym.Task) []int {
	looks := func(period int) int { return (task.Rules.MaxTicks - 1) / period }
	var all []int
	for period := 1; period <= longest(task); period++ {
		last := period == longest(task) && (task.Rules.MaxTicks == 0 || period < task.Rules.MaxTicks)
		if period <= longestHold || last || looks(period) < looks(period-1) {
			all = append(all, period)
		}
	}
	return all
}
