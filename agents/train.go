package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/interrupt"
	"github.com/peekgym/peekgym/internal/printed"
	"github.com/peekgym/peekgym/internal/settings"
)

// Source is a task and where its environments run.
type Source struct {
	Task *gym.Task
	Open func(gym.Batch) (gym.Env, error)
}

// Local runs a task in this process.
func Local(task *gym.Task) Source {
	return Source{task, func(batch gym.Batch) (gym.Env, error) { return task.New(batch) }}
}

// Run is one training run, as its trainer sees it.
type Run struct {
	Source
	Seed uint64
	// Observer, if set, is told of progress. It may call snapshot for the policy so far.
	Observer func(progress Progress, snapshot func() Tensors)
	// Checkpoint, if set, has the run saved as it goes.
	Checkpoint *Checkpoint

	Progress
	// Random is the trainer's own stream.
	Random gym.Stream

	keeper *keeper
}

// Progress is how far a run has come.
type Progress struct {
	// Steps counts decisions, over all lanes, and Share is the part of the run that is done.
	Steps int
	Share float64
}

// Report records progress. A resumed learner first reports where it is, which its observer may have missed.
func (r *Run) Report(steps int, share float64, snapshot func() Tensors) {
	r.Progress = Progress{steps, share}
	if r.Observer != nil && steps > 0 {
		r.Observer(r.Progress, snapshot)
	}
}

// Trained is a policy with all that its file holds.
type Trained struct {
	Agent    string
	Settings gym.Options
	Task     string
	Options  gym.Options
	Fit      Fit
	Seed     uint64
	Steps    int
	Tensors  Tensors
	// Elapsed is the time that training took. It is not stored, so equal runs give equal files.
	Elapsed time.Duration
	// Unfinished is true if training was cut short. It is not stored either.
	Unfinished bool
}

// ErrDiverged is the error of a learner whose numbers are no longer finite. Its result is the last whose numbers were.
var ErrDiverged = errors.New("training diverged: lower the step sizes")

// Train runs an agent with the given settings changed. If ctx ends first, or training fails, a learner's
// result is what it has learnt: in the second case, beside the error. If it has learnt nothing, there is only an error.
func (a Agent) Train(ctx context.Context, run Run, changes gym.Options) (*Trained, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	a = a.For(run.Task)
	trainer, err := a.Trainer(run.Task, changes)
	if err != nil {
		return nil, err
	}
	if _, err := RunsThatFit(trainer, run.Task); err != nil {
		return nil, err
	}
	t := &Trained{
		Agent: a.Name, Settings: settings.Values(trainer), Task: run.Task.ID, Options: run.Task.Options(), Fit: FitOf(run.Task), Seed: run.Seed,
	}
	if run.Checkpoint != nil {
		deadline, cancel := run.Checkpoint.Deadline(ctx, checkpointGrace)
		defer cancel()
		run.keeper, err = run.Checkpoint.open(deadline, run.Task, identity{a.Name, a.Revision, t.Settings, t.Task, t.Options, t.Seed})
		if err != nil {
			return nil, err
		}
		defer run.keeper.close()
	}
	run.Random = new(gym.Stream(run.Seed)).Split()
	start := time.Now()
	if a.Learns {
		t.Tensors, err = trainer.Train(ctx, &run)
	} else {
		t.Tensors, err = interrupt.Abandon(ctx, func() (Tensors, error) { return trainer.Train(ctx, &run) })
	}
	t.Unfinished = err != nil || ctx.Err() != nil
	if t.Unfinished && (t.Tensors == nil || run.Steps == 0) {
		return nil, cmp.Or(err, context.Cause(ctx))
	}
	t.Steps, t.Elapsed = run.Steps, time.Since(start)
	return t, err
}

// title is that of the task that it was trained on: the name of the model's file, if there was one.
func (t *Trained) title() string {
	var model struct{ File string }
	text, err := json.Marshal(t.Options["model"])
	if err != nil || json.Unmarshal(text, &model) != nil {
		return t.Task
	}
	return printed.Name(cmp.Or(model.File, t.Task))
}

// Policy returns a trained policy for a task, which may differ from its own in prices or physics, but not in kind.
func (r Roster) Policy(trained *Trained, task *gym.Task) (Policy, error) {
	fit := trained.Fit
	controls := trained.renumbering(task)
	if controls != nil {
		fit.Names = FitOf(task).Names
	}
	if err := fit.check(FitOf(task)); err != nil {
		return nil, fmt.Errorf("the policy was made for %s, and cannot play this %s: %w", trained.title(), task.Title(), err)
	}
	agent, err := r.Find(trained.Agent)
	if err != nil {
		return nil, err
	}
	trainer, err := agent.Trainer(task, trained.Settings)
	if err != nil {
		return nil, err
	}
	policy, err := trainer.Policy(task, trained.Tensors)
	if err != nil || controls == nil {
		return policy, err
	}
	return renumbered(policy, task.Sight.Action, controls), nil
}
