package optimal

import (
	"cmp"
	"context"
	"errors"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/solvers"
	"github.com/peekgym/peekgym/agents/solvers/belief"
	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

// Score adds some episodes to a tally of those before them, and reports on all. On a tabular task it plays the optimum
// on the same seeds. If that fails or ctx ends, the report says so, and has the rest: played episodes are not lost.
func Score(ctx context.Context, task *gym.Task, agent string, episodes *agents.Episodes, tally *agents.Tally) *agents.Report {
	report := &agents.Report{Task: task.ID, Title: task.Title(), Agent: agent, Seed: episodes.Seed - uint64(tally.Episodes()), Objective: gym.Objective}
	tally.Add(episodes)
	report.Episodes, report.Scores = tally.Episodes(), tally.Scores()
	if tabular.Whole(task.Dynamics) == nil {
		return report
	}
	solution, best, err := playOptimum(ctx, task, len(episodes.DiscountedReturn), episodes.Seed)
	if err != nil {
		report.NoOptimum = err.Error()
		return report
	}
	tally.Gap.Add(agents.Subtract(best.DiscountedReturn, episodes.DiscountedReturn))
	report.Optimum = &agents.Optimum{
		Objective: solution.Objective, Question: solution.Question(),
		Value: solution.StartValue, UpperBound: solution.UpperBound, Optimal: solution.Optimal, Gap: tally.Gap.Estimate(),
	}
	return report
}

func playOptimum(ctx context.Context, task *gym.Task, count int, seed uint64) (*dp.Summary, *agents.Episodes, error) {
	solution, err := solvers.Solve(ctx, task, asPlayed())
	if err := cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, nil, err
	}
	if solution.Brief().Objective == dp.Average {
		return nil, nil, errors.New("the best return is not finite with no time limit; set max_ticks")
	}
	policy, err := playSolution(task, solution)
	if err != nil {
		return nil, nil, err
	}
	episodes, err := agents.Evaluate(ctx, agents.Local(task), policy, count, seed)
	return solution.Brief(), episodes, err
}

func playSolution(task *gym.Task, solution solvers.Solution) (agents.Policy, error) {
	if onBeliefs, ok := solution.(*belief.Solution); ok {
		return onBeliefs.Policy().Play(task)
	}
	return play(task, solution.(*dp.Solution).Schedule)
}
