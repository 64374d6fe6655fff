// Package bench compares agents over prices and training seeds, on shared evaluation seeds.
package bench

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/atomicfile"
	"github.com/peekgym/peekgym/internal/interrupt"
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
	// Folder keeps each finished run, and a checkpoint of each that is under way, so that a sweep resumes.
	Folder string
	// CheckpointPeriod and Warn are those of each run's [agents.Checkpoint].
	CheckpointPeriod time.Duration
	Warn             func(error)
	// Others are runs from elsewhere, to be shown with its own.
	Others []Run
	// Learning, if set, is given a run whenever its curve has grown. Several goroutines may call it at once.
	Learning func(run *Run, price float64, seed uint64)
	// Progress, if set, is told how many runs are done.
	Progress func(done, all int)
}

type job struct {
	Entrant
	source agents.Source
	seed   uint64
	recipe string
	path   string
	// fit is how many such runs the memory holds.
	fit int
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
			entrant.Agent = entrant.For(task)
			trainer, err := entrant.Trainer(task, entrant.Changes)
			if err != nil {
				return nil, err
			}
			fit, err := agents.RunsThatFit(trainer, task)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", entrant.Name, err)
			}
			key, _ := json.Marshal([]any{cmp.Or(entrant.Revision, "0.1.0"), task.ID, task.Options(), settings.Values(trainer), s.Episodes, s.Seed})
			if task.Outline() != nil {
				// Nothing says whether a simulator is still the same, so its runs are never used again.
				key = append(key, rand.Text()...)
			}
			recipe := fmt.Sprintf("%.6x", sha256.Sum256(key))
			seeds := 1
			if entrant.Learns {
				seeds = max(1, s.Seeds)
			}
			for seed := range seeds {
				name := fmt.Sprintf("%s-%g-%d-%s.json", entrant.Name, task.Rules.Cost, seed, recipe)
				all = append(all, job{entrant, source, uint64(seed), recipe, filepath.Join(s.Folder, "runs", name), fit})
			}
		}
	}
	return all, os.MkdirAll(filepath.Join(s.Folder, "runs"), 0o777)
}

// checkRoom tries the disk with all that the sweep will write, before it spends any time.
func (s *Sweep) checkRoom(ctx context.Context, jobs []job) error {
	// A number's JSON has up to 17 digits. Each of the plots takes under 100 KiB.
	const numberRoom, rowRoom, plotsRoom = 20, 2048, 3 * 100 << 10
	var sizes []int
	var path string
	for _, j := range jobs {
		if _, err := os.Stat(j.path); err != nil {
			path = j.path
			sizes = append(sizes, agents.HeaderRoom(j.source.Task)+numberRoom*len(gym.Measures)*s.Episodes)
		}
	}
	tableRoom := plotsRoom + rowRoom*len(s.Sources)*len(s.Entrants)
	for _, name := range []string{"results.csv", "results.json"} {
		if err := atomicfile.CheckRoom(ctx, filepath.Join(s.Folder, name), tableRoom); err != nil {
			return err
		}
	}
	if sizes == nil {
		return nil
	}
	return atomicfile.CheckRoom(ctx, path, append(sizes, tableRoom)...)
}

// Run does the runs that the folder lacks, on as many cores as there is memory for, and returns them all.
func (s *Sweep) Run(ctx context.Context) ([]Run, error) {
	jobs, err := s.jobs()
	if err != nil {
		return nil, err
	}
	if err := s.checkRoom(ctx, jobs); err != nil {
		return nil, err
	}
	workers := parallel.Cores()
	for _, j := range jobs {
		workers = min(workers, j.fit)
	}
	runs := make([]Run, len(jobs))
	var done atomic.Int64
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for i, j := range jobs {
		group.Go(func() error {
			if running.Err() != nil {
				return context.Cause(running)
			}
			if s.Progress != nil {
				s.Progress(int(done.Load()), len(jobs))
			}
			defer done.Add(1)
			return s.complete(running, j, &runs[i])
		})
	}
	if group.Wait() != nil {
		// An interrupt is reported as such, whatever errors it led to.
		return runs, context.Cause(running)
	}
	return runs, context.Cause(ctx)
}

// complete loads a run, or else does it and saves it.
func (s *Sweep) complete(ctx context.Context, j job, run *Run) (err error) {
	checkpoint := &agents.Checkpoint{
		Path: strings.TrimSuffix(j.path, ".json") + ".checkpoint", Resume: true, Period: s.CheckpointPeriod, Warn: s.Warn,
		Parts: []any{&run.Curve},
	}
	*run, err = Load(j.path)
	if err == nil {
		return checkpoint.Remove()
	}
	if err := s.play(ctx, j, checkpoint, run); err != nil {
		return err
	}
	content, err := json.Marshal(run)
	if err != nil {
		return err
	}
	if err := atomicfile.WriteOrRescue(j.path, append(content, '\n')); err != nil {
		return err
	}
	return checkpoint.Remove()
}

func (s *Sweep) play(ctx context.Context, j job, checkpoint *agents.Checkpoint, run *Run) error {
	task := j.source.Task
	trainer, failure := j.Trainer(task, j.Changes)
	evaluate := func(tensors agents.Tensors, count int) *agents.Episodes {
		episodes, err := interrupt.Abandon(ctx, func() (*agents.Episodes, error) {
			policy, err := trainer.Policy(task, tensors)
			if err != nil {
				return nil, err
			}
			return agents.Evaluate(ctx, j.source, policy, count, s.Seed)
		})
		failure = cmp.Or(failure, err)
		return episodes
	}
	pointEpisodes := min(s.Episodes, curveEpisodes)
	if task.Outline() != nil {
		// Its ticks are dear, and no checkpoint could hold its state.
		pointEpisodes = min(s.Episodes, curveEpisodes/10)
		checkpoint = nil
	}
	*run = Run{
		Version: agents.EvaluationVersion, Task: task.ID, Options: task.Options(), Agent: j.Name, Seed: s.Seed,
		ID: runID(j.recipe, j.seed), Recipe: j.recipe, Learns: j.Learns,
	}
	observe := func(p agents.Progress, snapshot func() agents.Tensors) {
		if failure != nil || !pointIsDue(run.Curve, p) {
			return
		}
		episodes := evaluate(snapshot(), pointEpisodes)
		if failure != nil {
			return
		}
		run.Curve = append(run.Curve, CurvePoint{p.Steps, episodes.Scores().DiscountedReturn.Mean})
		if s.Learning != nil {
			s.Learning(run, task.Rules.Cost, j.seed)
		}
	}
	trained, err := j.Train(ctx, agents.Run{Source: j.source, Seed: j.seed, Observer: observe, Checkpoint: checkpoint}, j.Changes)
	if err := cmp.Or(context.Cause(ctx), err, failure); err != nil {
		return err
	}
	episodes := evaluate(trained.Tensors, s.Episodes)
	if failure == nil {
		run.Totals = episodes.Totals
	}
	return failure
}

// pointIsDue crowds a curve's points at the start, where most is learnt.
func pointIsDue(curve []CurvePoint, p agents.Progress) bool {
	// A resumed run repeats its last report.
	if len(curve) > 0 && curve[len(curve)-1].Steps == p.Steps {
		return false
	}
	due := float64(len(curve)+1) / curvePoints
	return p.Share >= due*due
}
