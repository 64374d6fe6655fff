// Package solvers gives a tabular task to the solver that suits it: dp if every look shows the whole state, and otherwise belief.
package solvers

import (
	"context"
	"fmt"

	"github.com/peekgym/peekgym/agents/solvers/belief"
	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

// Solution is a [dp.Solution] or a [belief.Solution].
type Solution interface {
	// Brief is what both say.
	Brief() *dp.Summary
	String() string
}

// OnBeliefs reports whether a task has tables, and needs the belief solver.
func OnBeliefs(task *gym.Task) bool {
	timing, err := task.Timing()
	return tabular.Whole(task.Dynamics) != nil && (err != nil || timing.Rough)
}

// Solve finds the best policy that it can, and a bound on any.
func Solve(ctx context.Context, task *gym.Task, settings dp.Settings) (Solution, error) {
	if OnBeliefs(task) {
		return belief.Solve(ctx, task, settings)
	}
	settings.Adviser = belief.Adviser(task, settings.Progress)
	return dp.Solve(ctx, task, settings)
}

// Closing is a line of progress.
func Closing(task *gym.Task, lower, upper float64) string {
	return fmt.Sprintf("between %.6g and %.6g, a gap of %.3g: solving %s", lower, upper, upper-lower, task.Title())
}
