package planner

import (
	"context"
	"fmt"
	"maps"
	"math"

	"github.com/peekgym/peekgym/agents"
)

// ClockSettings are the clock's.
type ClockSettings struct {
	Settings
	Period int `json:"period" doc:"the ticks between looks; 0 finds the best by playing" min:"0"`
}

// Train implements agents.Trainer.
func (s *ClockSettings) Train(ctx context.Context, run *agents.Run) (agents.Tensors, error) {
	// The trials' seeds are far from any that people evaluate on.
	const episodes, seed, patience = 2000, 1 << 63, 3
	task := run.Task
	w, err := newWorld(task)
	if err != nil {
		return nil, err
	}
	if s.Period > longest(task) {
		return nil, fmt.Errorf("the period can be at most %d here", longest(task))
	}
	if s.Period > 0 || longest(task) == 1 {
		return s.solve(ctx, w, max(s.Period, 1))
	}
	var tensors, best agents.Tensors
	most, declines := math.Inf(-1), 0
	for period := 1; period <= longest(task) && declines < patience; period = nextPeriod(period, task.Rules.MaxTicks) {
		if tensors == nil || holds(task) {
			if tensors, err = s.solve(ctx, w, period); err != nil {
				return nil, err
			}
		}
		tensors = maps.Clone(tensors)
		tensors["period"] = list(float32(period))
		policy, err := s.Policy(task, tensors)
		if err != nil {
			return nil, err
		}
		played, err := agents.Evaluate(ctx, run.Source, policy, episodes, seed)
		if err != nil {
			return nil, err
		}
		if mean := played.Scores().Return.Mean; mean > most {
			best, most, declines = tensors, mean, 0
		} else {
			declines++
		}
	}
	return best, nil
}

// nextPeriod passes over the long periods that would take as many looks as a shorter one.
func nextPeriod(period, horizon int) int {
	next := period + 1
	for next > longestHold && next <= longestBlind && (horizon-1)/next == (horizon-1)/period {
		next++
	}
	return next
}
