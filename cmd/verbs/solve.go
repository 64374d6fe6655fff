package verbs

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/peekgym/peekgym/agents/solvers"
	"github.com/peekgym/peekgym/agents/solvers/belief"
	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/server"
	"github.com/peekgym/peekgym/gym/tabular"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/settings"
	"github.com/peekgym/peekgym/render/policyplot"
)

type solveArguments struct {
	dp.Settings
	Expected string `json:"expected" doc:"whether to count the looks, fees and uses of each action" oneof:"always if_quick never"`
	Arrays   bool   `json:"arrays" doc:"send the states' decisions and values as arrays"`
	Aloud    bool   `json:"aloud" doc:"leave a search on beliefs to the conversation solve_aloud, and reply only with that"`
	Picture  bool   `json:"picture" doc:"also send the policy as a PNG"`
}

// shown is a solution for people.
type shown struct {
	Text    string `json:"text"`
	Picture []byte `json:"picture,omitempty"`
}

func (how solveArguments) show(ctx context.Context, task *gym.Task, solution solvers.Solution) (s shown, err error) {
	s.Text = solution.String()
	if how.Picture {
		s.Picture, err = policyplot.PNG(ctx, task, solution)
	}
	return s, err
}

// manyStates is the size above which what is dear for each state is done only on request.
const manyStates = 2000

func solve(ctx context.Context, task *gym.Task, changes wire.Options) (any, error) {
	how := solveArguments{Settings: dp.Defaults(), Expected: "always"}
	if err := settings.Decode("setting", changes, &how); err != nil {
		return nil, gym.AsError(err, gym.BadOption)
	}
	if deadline, ok := ctx.Deadline(); ok && how.Budget > max(time.Until(deadline).Seconds(), dp.Defaults().Budget) {
		return nil, gym.Errorf(wire.SolveTimeout, "a budget of %g s is more than the %.0f s that this server allows", how.Budget, time.Until(deadline).Seconds()).In("budget")
	}
	how.SkipUsage = how.Expected == "never" || how.Expected == "if_quick" && solvesSoonerThanCounted(task)
	if how.Aloud && solvers.OnBeliefs(task) {
		return map[string]bool{"aloud": true}, nil
	}
	if how.Picture {
		if err := policyplot.Check(task); err != nil {
			return nil, err
		}
	}
	found, err := solvers.Solve(ctx, task, how.Settings)
	if err != nil {
		return nil, err
	}
	forPeople, err := how.show(ctx, task, found)
	if err != nil {
		return nil, err
	}
	solution, isExact := found.(*dp.Solution)
	if !isExact {
		return beliefReply{found.(*belief.Solution).Report, forPeople}, nil
	}
	// The clocks' policies are not sent, so the reply need not keep them.
	for _, clock := range []*dp.Clock{solution.EveryTick, solution.BestClock} {
		if clock != nil {
			clock.Schedule = nil
		}
	}
	if how.Arrays {
		return solutionArrays(solution, forPeople), nil
	}
	if err := gym.ReserveOf(ctx)(solution.ListingBytes()); err != nil {
		return nil, err
	}
	return struct {
		dp.Listing
		shown
	}{solution.Listing(), forPeople}, nil
}

// beliefReply leaves the controller out, so that the reply need not keep it.
type beliefReply struct {
	belief.Report
	shown
}

// solveAloud tells its client the bounds as they close, and returns what it has if the client asks it to stop.
func solveAloud(ctx context.Context, d *server.Dialog, request wire.Job) (any, error) {
	how := solveArguments{Settings: dp.Defaults(), Expected: "always"}
	var changes wire.Options
	if err := wire.Decode(request.Arguments, &changes); err != nil {
		return nil, err
	}
	if err := settings.Decode("setting", changes, &how); err != nil {
		return nil, gym.AsError(err, gym.BadOption)
	}
	task, err := d.Catalog.Task(request.Task, request.Options)
	if err != nil {
		return nil, err
	}
	var line atomic.Value
	line.Store("solving " + task.Title())
	how.SkipUsage = how.Expected == "never"
	how.Progress = func(lower, upper float64) { line.Store(solvers.Closing(task, lower, upper)) }
	go keepInTouch(ctx, d, func() string { return line.Load().(string) })
	solution, err := belief.Solve(ctx, task, how.Settings)
	if err != nil {
		return nil, err
	}
	forPeople, err := how.show(ctx, task, solution)
	if err != nil {
		return nil, err
	}
	return beliefReply{solution.Report, forPeople}, nil
}

func solvesSoonerThanCounted(task *gym.Task) bool {
	model, err := tabular.Exact(task.Dynamics)
	if err != nil || len(model.States) <= manyStates {
		return false
	}
	timing, err := task.Timing()
	return err == nil && !timing.Blind
}

func solutionArrays(solution *dp.Solution, forPeople shown) *wire.Arrays {
	columns := solution.Columns()
	arrays := &wire.Arrays{Reply: struct {
		dp.Summary
		States  []string `json:"state_names"`
		Actions []any    `json:"action_names"`
		shown
		// Large tells a client to put off making an object for each state.
		Large bool `json:"large"`
	}{solution.Summary, columns.States, columns.Actions, forPeople, len(solution.Values) > manyStates}}
	wire.AddArray(arrays, "values", solution.Values)
	wire.AddArray(arrays, "first", columns.First)
	wire.AddArray(arrays, "controls", columns.Controls)
	wire.AddArray(arrays, "intervals", columns.Intervals)
	return arrays
}

type valueArguments struct {
	Policy    []dp.Choice `json:"policy"`
	Objective string      `json:"objective"`
}

func value(ctx context.Context, task *gym.Task, arguments valueArguments) (any, error) {
	return dp.ValueFor(ctx, task, arguments.Policy, arguments.Objective)
}
