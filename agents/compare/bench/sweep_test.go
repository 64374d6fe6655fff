package bench_test

import (
	"context"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
)

// counted calls step before each step.
type counted struct {
	gym.Env
	step func()
}

func (c counted) Step(actions []float32, dst *gym.Result) error {
	c.step()
	return c.Env.Step(actions, dst)
}

func countedSource(task *gym.Task, step func()) agents.Source {
	return agents.Source{Task: task, Open: func(batch gym.Batch) (gym.Env, error) {
		env, err := task.New(batch)
		return counted{env, step}, err
	}}
}

func TestASweepResumesWithinARun(t *testing.T) {
	task := build(t, "ChainInterval-v0", gym.Options{"max_ticks": 20})
	sweep := sweepOf(t, task, 10, entrant(t, "qlearn", gym.Options{"steps": 6400}))
	sweep.Seeds = 1
	want, err := sweep.Run(t.Context())
	require.NoError(t, err)

	// No sitting is long enough for the run. Some end in training, and some while a point of the curve is played.
	sweep.Folder = t.TempDir()
	for sitting := range 50 {
		ctx, interrupt := context.WithCancel(t.Context())
		var steps atomic.Int64
		// An interrupted evaluation may still be reading the last sitting's sweep.
		again := *sweep
		again.Sources = []agents.Source{countedSource(task, func() {
			if steps.Add(1) == int64(10+sitting) {
				interrupt()
			}
		})}
		got, err := again.Run(ctx)
		interrupt()
		if err == nil {
			require.Greater(t, sitting, 3)
			require.Equal(t, want, got)
			left, _ := os.ReadDir(filepath.Join(sweep.Folder, "runs"))
			require.Len(t, left, 1, "a finished run leaves no checkpoint")
			return
		}
		require.ErrorIs(t, err, context.Canceled)
	}
	t.Fatal("it makes no progress")
}

func TestASweepTriesItsFolderFirst(t *testing.T) {
	task := build(t, "ChainInterval-v0", nil)
	sweep := sweepOf(t, task, 10, entrant(t, "clock", nil))
	sweep.Sources[0] = countedSource(task, func() { t.Error("it has started") })
	require.NoError(t, os.Mkdir(filepath.Join(sweep.Folder, "results.csv"), 0o777))
	_, err := sweep.Run(t.Context())
	require.ErrorContains(t, err, "results.csv: it is not a regular file")
}
