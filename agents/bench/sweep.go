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
	"slices"
	"strings"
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

// Run is one policy's evaluation. Python's Evaluation.save writes the same fields.
type Run struct {
	Task    string          `json:"task"`
	Options gym.Options     `json:"options"`
	Agent   string          `json:"agent"`
	Seed    uint64          `json:"seed"`
	Totals  agents.Episodes `json:"totals"`
	Curve   []CurvePoint    `json:"curve,omitempty"`
}

// CurvePoint is the net return after some steps of training.
type CurvePoint struct {
	Steps  int     `json:"steps"`
	Return float64 `json:"return"`
}

type job struct {
	Entrant
	source agents.Source
	seed   uint64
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
			key, _ := json.Marshal([]any{gym.Version, task.ID, task.Options(), settings.Values(trainer), s.Episodes, s.Seed})
			sum := sha256.Sum256(key)
			for seed := 0; seed == 0 || seed < s.Seeds && entrant.Learns; seed++ {
				name := fmt.Sprintf("%s-%g-%d-%x.json", entrant.Name, task.Rules.Cost, seed, sum[:6])
				all = append(all, job{entrant, source, uint64(seed), filepath.Join(s.Folder, "runs", name)})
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
	run := Run{Task: task.ID, Options: task.Options(), Agent: j.Name, Seed: s.Seed}
	trained, err := j.Train(ctx, agents.Run{Source: j.source, Seed: j.seed, Observer: func(p agents.Progress, snapshot func() agents.Tensors) {
		// The points crowd at the start, where most is learnt.
		if due := float64(len(run.Curve)+1) / curvePoints; p.Share >= due*due && failure == nil {
			if episodes := evaluate(snapshot(), min(s.Episodes, curveEpisodes)); failure == nil {
				run.Curve = append(run.Curve, CurvePoint{p.Steps, episodes.Scores().Return.Mean})
			}
		}
	}}, j.Changes)
	if err := cmp.Or(context.Cause(ctx), err, failure); err != nil {
		return run, err
	}
	if episodes := evaluate(trained.Tensors, s.Episodes); failure == nil {
		run.Totals = *episodes
	}
	return run, failure
}

// Load reads a run.
func Load(path string) (run Run, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return run, err
	}
	if json.Unmarshal(content, &run) != nil || run.Totals.Check() != nil || run.Agent == "" {
		return run, fmt.Errorf("%s is not a saved evaluation: write it with peekgym.evaluate(...).save(path)", path)
	}
	return run, nil
}

// Include reads another's run, which must have played the sweep's episodes of its task, at any price.
func (s *Sweep) Include(path string, task *gym.Task) (Run, error) {
	run, err := Load(path)
	differences := slices.DeleteFunc(gym.Differences(run.Options, task.Options()), func(name string) bool { return name == "cost" || name == "flat_actions" })
	switch _, priced := run.Options["cost"].(float64); {
	case err != nil:
		return run, err
	case run.Task != task.ID || !priced:
		return run, fmt.Errorf("%s is for %s, not %s", path, run.Task, task.ID)
	case len(differences) > 0:
		return run, fmt.Errorf("%s was played with another %s", path, strings.Join(differences, " and "))
	case run.Seed != s.Seed || len(run.Totals.Return) != s.Episodes:
		return run, fmt.Errorf("%s has %d episodes from seed %d, and this sweep %d from %d; use --episodes and --seed to match it",
			path, len(run.Totals.Return), run.Seed, s.Episodes, s.Seed)
	}
	return run, nil
}
