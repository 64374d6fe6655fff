// Package verbs gives a server the verbs that need solvers and statistics.
package verbs

import (
	"context"
	"time"

	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/server"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/settings"
)

// All returns the verbs by name.
func All() map[string]server.Job {
	// Episodes have been played by the time that they are scored, so they do not wait for others' solves.
	scoring := job(newScorer().score)
	scoring.Prompt = true
	return map[string]server.Job{"solve": job(solve), "tables": job(tables), "value": job(value), "score": scoring}
}

func job[Arguments any](run func(context.Context, *gym.Task, Arguments) (any, error)) server.Job {
	return server.Job{Run: func(ctx context.Context, task *gym.Task, text []byte) (any, error) {
		var arguments Arguments
		if len(text) > 0 {
			if err := wire.Decode(text, &arguments); err != nil {
				return nil, err
			}
		}
		return run(ctx, task, arguments)
	}}
}

func solve(ctx context.Context, task *gym.Task, changes wire.Options) (any, error) {
	how := dp.Defaults()
	if err := settings.Decode("setting", changes, &how); err != nil {
		return nil, gym.AsError(err, gym.BadOption)
	}
	if deadline, ok := ctx.Deadline(); ok && how.Budget > max(time.Until(deadline).Seconds(), dp.Defaults().Budget) {
		return nil, gym.Errorf(wire.SolveTimeout, "a budget of %g s is more than the %.0f s that this server allows", how.Budget, time.Until(deadline).Seconds()).In("budget")
	}
	solution, err := dp.Solve(ctx, task, how)
	if err != nil {
		return nil, err
	}
	return struct {
		*dp.Solution
		Text string `json:"text"`
	}{solution, solution.String()}, nil
}

type valueArguments struct {
	Policy []dp.Choice `json:"policy"`
}

func value(ctx context.Context, task *gym.Task, arguments valueArguments) (any, error) {
	return dp.Value(ctx, task, arguments.Policy)
}
