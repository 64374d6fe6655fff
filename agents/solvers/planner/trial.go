package planner

import (
	"context"

	"github.com/peekgym/peekgym/agents"
)

// try plays a policy, and returns each episode's discounted return. One round is the same episodes for every policy.
func (s *Settings) try(ctx context.Context, run *agents.Run, tensors agents.Tensors, round int) ([]float64, error) {
	// The seeds are far from any that people evaluate on.
	const firstSeed, fewest, most, ticks = 1 << 63, 32, 2000, 2_000_000
	episodes := min(most, max(fewest, ticks/max(1, run.Task.Rules.MaxTicks)))
	policy, err := s.Policy(run.Task, tensors)
	if err != nil {
		return nil, err
	}
	played, err := agents.Evaluate(ctx, run.Source, policy, episodes, firstSeed+uint64(round*episodes))
	if err != nil {
		return nil, err
	}
	return played.DiscountedReturn, nil
}

// beats reports whether a policy clearly earns more than its rival. It plays on while it leads by too little to tell.
func (s *Settings) beats(ctx context.Context, run *agents.Run, policy, rival agents.Tensors) (bool, error) {
	// Rare falls decide these contests, and each round is another chance of luck, so the bar is above the usual 95%.
	const rounds, margin = 4, 1.5
	var lead agents.Summary
	for round := range rounds {
		ours, err := s.try(ctx, run, policy, round)
		if err != nil {
			return false, err
		}
		theirs, err := s.try(ctx, run, rival, round)
		if err != nil {
			return false, err
		}
		lead.Add(agents.Subtract(ours, theirs))
		e := lead.Estimate()
		if e.Mean <= 0 {
			return false, nil
		}
		if e.Mean > margin*(e.High-e.Mean) {
			return true, nil
		}
	}
	return false, nil
}
