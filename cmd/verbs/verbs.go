// Package verbs gives a server the verbs that need solvers and statistics.
package verbs

import (
	"context"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/server"
	"github.com/peekgym/peekgym/gym/wire"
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
