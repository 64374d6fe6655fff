// Package bench compares agents over prices and training seeds, on shared evaluation seeds.
package bench

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/atomicfile"
	"github.com/peekgym/peekgym/internal/parallel"
	"github.com/peekgym/peekgym/internal/settings"
)

// A learning curve has curvePoints, each from the first curveEpisodes.
const curvePoints, curveEpisodes = 12, 100

// Entrant is an agent with some settings changed.
type Entrant struct {
	agents.Agent
	Changes gym.Options
}

// Sweep is a comparison to run.
type Sweep struct {
	Entrants []Entrant
	// Sources has the task at each price.
	Sources []agents.Source
	// Seeds counts the training seeds, from 0. An agent that does not learn runs once.
	Seeds int
	// Episode i of every evaluation is seeded Seed+i.
	Episodes int
	Seed     uint64
	// Folder keeps each finished run, so that a sweep resumes.
	Folder string
	// Progress, if set, is told how many runs are done.
	Progress func(done, all int)
}

type job struct {
	Entrant
	source agents.Source
	seed   uint64
	recipe string
	path   string
}

// jobs lists the runs, and finds every mistake before any starts. A run's file is named
// by all that decides its result, so a changed sweep neither reuses nor overwrites it.
func (s *Sweep) jobs() (all []job, err error) {
	for _, source := range s.Sources {
		task := source.Task
		if err := agents.CheckEvaluation(task, s.Episodes, s.Seed); err != nil {
			return nil, err
		}
		for _, entrant := range s.Entrants {
			trainer, err := entrant.Trainer(task, entrant.Changes)
			if err != nil {
				return nil, err
			}
			key, _ := json.Marshal([]any{cmp.Or(entrant.Revision, "0.1.0"), task.ID, task.Options(), settings.Values(trainer), s.Episodes, s.Seed})
			recipe := fmt.Sprintf("%.6x", sha256.Sum256(key))
			for seed := 0; seed == 0 || seed < s.Seeds && entrant.Learns; seed++ {
				name := fmt.Sprintf("%s-%g-%d-%s.json", entrant.Name, task.Rules.Cost, seed, recipe)
				all = append(all, job{entrant, source, uint64(seed), recipe, filepath.Join(s.Folder, "runs", name)})
			}
		}
	}
	return all, os.MkdirAll(filepath.Join(s.Folder, "runs"), 0o777)
}

// Run does the runs that the folder lacks, on all cores, and returns them all.
func (s *Sweep) Run(ctx context.Context) ([]Run, error) {
	jobs, err := s.jobs()
	if err != nil {
		return nil, err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	runs, done := make([]Run, len(jobs)), new(atomic.Int64)
	parallel.NewTeam(parallel.Cores(), func(_, i int) {
		if s.Progress != nil {
			s.Progress(int(done.Load()), len(jobs))
		}
		var err error
		if runs[i], err = Load(jobs[i].path); err != nil && ctx.Err() == nil {
			if runs[i], err = s.play(ctx, jobs[i]); err == nil {
				err = atomicfile.WriteJSON(jobs[i].path, runs[i])
			}
		}
		if done.Add(1); err != nil {
			fail(err)
		}
	}).Run(len(jobs))
	return runs, context.Cause(ctx)
}

func (s *Sweep) play(ctx context.Context, j job) (Run, error) {
	task := j.source.Task
	trainer, failure := j.Trainer(task, j.Changes)
	evaluate := func(tensors agents.Tensors, count int) *agents.Episodes {
		policy, err := trainer.Policy(task, tensors)
		var episodes *agents.Episodes
		if err == nil {
			episodes, err = agents.Evaluate(ctx, j.source, policy, count, s.Seed)
		}
		failure = cmp.Or(failure, err)
		return episodes
	}
	run := Run{
		Version: agents.EvaluationVersion, Task: task.ID, Options: task.Options(), Agent: j.Name, Seed: s.Seed,
		ID: runID(j.recipe, j.seed), Recipe: j.recipe, Learns: j.Learns,
	}
	trained, err := j.Train(ctx, agents.Run{Source: j.source, Seed: j.seed, Observer: func(p agents.Progress, snapshot func() agents.Tensors) {
		// The points crowd at the start, where most is learnt.
		if due := float64(len(run.Curve)+1) / curvePoints; p.Share >= due*due && failure == nil {
			if episodes := evaluate(snapshot(), min(s.Episodes, curveEpisodes)); failure == nil {
				run.Curve = append(run.Curve, CurvePoint{p.Steps, episodes.Scores().DiscountedReturn.Mean})
			}
		}
	}}, j.Changes)
	if err := cmp.Or(context.Cause(ctx), err, failure); err != nil {
		return run, err
	}
	if episodes := evaluate(trained.Tensors, s.Episodes); failure == nil {
		run.Totals = episodes.Totals
	}
	return run, failure
}
