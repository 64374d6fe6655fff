package verbs

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/compare/bench"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/server"
	"github.com/peekgym/peekgym/gym/wire"
)

// bench replies with the table of the runs that were finished. It saves the table only if all were.
func (t team) bench(ctx context.Context, d *server.Dialog, request wire.Job) (any, error) {
	var plan bench.Plan
	if err := wire.Decode(request.Arguments, &plan); err != nil {
		return nil, err
	}
	task, err := d.Catalog.Task(request.Task, request.Options)
	if err != nil {
		return nil, err
	}
	sweep, err := plan.Sweep(d.Catalog, t.roster, task, func(priced *gym.Task) (agents.Source, error) { return sourceOf(d, priced), nil })
	if err != nil {
		return nil, gym.AsError(err, gym.BadOption)
	}

	var line atomic.Value
	line.Store("preparing")
	sweep.Progress = func(done, all int) { line.Store(fmt.Sprintf("%d of %d runs are done", done, all)) }
	go keepInTouch(ctx, d, func() string { return line.Load().(string) })
	// A failure of these calls ends ctx.
	sweep.Warn = func(err error) { _ = d.Tell("warning", map[string]any{"text": err.Error()}) }
	sweep.Learning = func(run *bench.Run, price float64, seed uint64) {
		_ = d.Tell("curve", map[string]any{"agent": run.Agent, "cost": price, "seed": seed, "curve": run.Curve})
	}

	runs, failure := sweep.Run(ctx)
	reply := map[string]any{}
	if table := sweep.Table(runs); table != nil {
		reply["table"] = table
		reply["text"] = table.String()
		if cmp.Or(failure, ctx.Err()) == nil {
			failure = table.Save(sweep.Folder)
		}
	}
	return outcome(ctx, reply, failure), nil
}
