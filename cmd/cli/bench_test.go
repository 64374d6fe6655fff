package cli_test

import (
	"bytes"
	"encoding/json"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents/compare/bench"
	"github.com/peekgym/peekgym/internal/atomicfile"
)

func requirePictures(t *testing.T, folder string, names ...string) {
	for _, name := range names {
		_, err := png.Decode(bytes.NewReader(read(t, filepath.Join(folder, name+".png"))))
		require.NoError(t, err, name)
	}
}

func TestASweepPairsResumesAndIncludes(t *testing.T) {
	const sweep = "bench ChainInterval-v0 --agents clock,optimal,qlearn --costs 0.5,1 --seeds 2 --steps 3000 --episodes 300 --json --out"
	folder := t.TempDir()
	first := run(t, sweep, folder)
	var table struct {
		Rows []struct {
			Agent     string
			Runs      int
			Return    struct{ Mean, Low float64 } `json:"discounted_return"`
			OverClock struct{ Mean, Low float64 } `json:"over_clock"`
		}
	}
	require.NoError(t, json.Unmarshal([]byte(first), &table))
	require.Len(t, table.Rows, 6)
	clock, optimal, learner := table.Rows[3], table.Rows[4], table.Rows[5]
	require.Equal(t, []int{1, 2}, []int{optimal.Runs, learner.Runs})
	require.InDelta(t, learner.Return.Mean-clock.Return.Mean, learner.OverClock.Mean, 1e-9)
	require.Less(t, optimal.OverClock.Mean-optimal.OverClock.Low, clock.Return.Mean-clock.Return.Low, "pairing narrows the interval")
	requirePictures(t, folder, "looks", "prices", "learning")

	runs, _ := filepath.Glob(filepath.Join(folder, "runs", "*.json"))
	require.Len(t, runs, 8)
	kept, _ := os.Stat(runs[0])
	require.NoError(t, os.Remove(runs[7]))
	require.Equal(t, first, run(t, sweep, folder))
	again, _ := os.Stat(runs[0])
	require.True(t, os.SameFile(kept, again), "a finished run is not done again")

	mine, err := bench.Load(runs[0])
	require.NoError(t, err)
	mine.Agent = "=mine"
	file := filepath.Join(t.TempDir(), "mine.json")
	require.NoError(t, atomicfile.WriteJSON(file, mine))
	run(t, sweep, folder, "--include", filepath.Dir(file))
	require.Contains(t, string(read(t, filepath.Join(folder, "results.csv"))), "\n'=mine,0.5,1,")
	_, err = try(t, strings.Replace(sweep, "300 ", "200 ", 1), folder, "--include", file)
	require.ErrorContains(t, err, "has 300 episodes")
	_, err = try(t, sweep, folder, "--include", file, "-o", "p_up=0.3")
	require.ErrorContains(t, err, "another p_up")
}
