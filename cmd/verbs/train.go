package verbs

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/server"
	"github.com/peekgym/peekgym/gym/wire"
)

type trainArguments struct {
	Agent    string       `json:"agent"`
	Seed     uint64       `json:"seed"`
	Settings wire.Options `json:"settings"`
	// Steps is for a learner, and may be nil.
	Steps any `json:"steps"`
}

// train replies with the content of a policy file, if there is anything to keep.
func (t team) train(ctx context.Context, d *server.Dialog, request wire.Job) (any, error) {
	var arguments trainArguments
	if err := wire.Decode(request.Arguments, &arguments); err != nil {
		return nil, err
	}
	task, err := d.Catalog.Task(request.Task, request.Options)
	if err != nil {
		return nil, err
	}
	agent, err := t.roster.Find(arguments.Agent)
	if err != nil {
		return nil, err
	}
	agent = agent.For(task)
	changes := gym.Merge(arguments.Settings)
	if arguments.Steps != nil && agent.Learns {
		changes["steps"] = arguments.Steps
	}

	c := &curve{dialog: d}
	go keepInTouch(ctx, d, func() string {
		return fmt.Sprintf("training %s: %.1f%%, %d steps", agent.Name, float64(c.permille.Load())/10, c.steps.Load())
	})
	run := agents.Run{Source: sourceOf(d, task), Seed: arguments.Seed}
	if agent.Learns {
		run.Source = c.following(run.Source)
		run.Observer = c.observe
	}
	trained, failure := agent.Train(ctx, run, changes)
	reply := map[string]any{}
	if trained != nil {
		content, err := t.roster.Playable(trained, task)
		reply["policy"] = content
		failure = cmp.Or(failure, err)
	}
	return outcome(ctx, reply, failure), nil
}

// curve tells the client the means of the episodes that training itself plays, which costs no more ticks.
type curve struct {
	dialog *server.Dialog
	// tally has the episodes since the last point.
	tally   agents.Tally
	percent int

	steps, permille atomic.Int64
}

func (c *curve) following(source agents.Source) agents.Source {
	open := source.Open
	source.Open = func(batch gym.Batch) (gym.Env, error) {
		if batch.Autoreset != gym.SameStep {
			// These episodes compare policies, and are no part of the curve.
			return open(batch)
		}
		batch.Totals = true
		env, err := open(batch)
		if err != nil {
			return nil, err
		}
		return followed{env, c}, nil
	}
	return source
}

// observe makes a point at each hundredth of the run in which an episode has ended.
func (c *curve) observe(p agents.Progress, _ func() agents.Tensors) {
	if permille := int64(1000 * p.Share); permille != c.permille.Load() {
		c.permille.Store(permille)
		c.steps.Store(int64(p.Steps))
	}
	percent := int(100 * p.Share)
	if percent == c.percent || c.tally.Episodes() == 0 {
		return
	}
	point := map[string]any{"steps": p.Steps, "episodes": c.tally.Episodes()}
	for i, estimate := range new(c.tally.Scores()).Estimates() {
		point[gym.Measures[i]] = estimate.Mean
	}
	c.percent = percent
	c.tally = agents.Tally{}
	// A failure ends the run's context.
	_ = c.dialog.Tell("point", map[string]any{"point": point})
}

type followed struct {
	gym.Env
	curve *curve
}

func (f followed) Step(actions []float32, dst *gym.Result) error {
	if err := f.Env.Step(actions, dst); err != nil || dst.Ended == 0 {
		return err
	}
	for lane := range dst.Reward {
		if !dst.Done(lane) {
			continue
		}
		for i, column := range dst.Totals.Columns() {
			f.curve.tally.Measures[i].Add((*column)[lane : lane+1])
		}
	}
	return nil
}
