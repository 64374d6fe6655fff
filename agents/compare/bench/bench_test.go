package bench_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/compare/bench"
	"github.com/peekgym/peekgym/agents/roster"
	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/agents/solvers/optimal"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/atomicfile"
)

func build(t *testing.T, id string, options gym.Options) *gym.Task {
	task, err := envs.Catalog().Task(id, options)
	require.NoError(t, err)
	return task
}

func entrant(t *testing.T, name string, changes gym.Options) bench.Entrant {
	agent, err := roster.All().Find(name)
	require.NoError(t, err)
	return bench.Entrant{Agent: agent, Changes: changes}
}

func sweepOf(t *testing.T, task *gym.Task, episodes int, entrants ...bench.Entrant) *bench.Sweep {
	return &bench.Sweep{Entrants: entrants, Sources: []agents.Source{agents.Local(task)}, Seeds: 3, Episodes: episodes, Folder: t.TempDir()}
}

func tabulate(t *testing.T, sweep *bench.Sweep) *bench.Table {
	runs, err := sweep.Run(t.Context())
	require.NoError(t, err)
	return bench.Tabulate(runs)
}

// restartAndWait is the chain's policy that restarts in the last state, and looks at a period.
func restartAndWait(period int) dp.Policy {
	policy := slices.Repeat(dp.Policy{{Controls: []int32{0, 0}, Ticks: dp.Ticks(period)}}, 5)
	policy[4].Controls = []int32{1, 0}
	return policy
}

// lottery is a learner whose seed draws one of some periods evenly, so that what it scores is known exactly.
type lottery struct {
	periods []int
	salt    uint64
}

func (l *lottery) Train(_ context.Context, run *agents.Run) (agents.Tensors, error) {
	period := l.periods[rand.New(rand.NewPCG(l.salt, run.Seed)).IntN(len(l.periods))]
	return optimal.Pack(dp.Schedule{restartAndWait(period)}), nil
}

func (*lottery) Policy(task *gym.Task, tensors agents.Tensors) (agents.Policy, error) {
	return optimal.Play(task, tensors)
}

func (l lottery) entrant() bench.Entrant {
	return bench.Entrant{Agent: agents.Agent{Name: "lottery", Learns: true, New: func(*gym.Task) (agents.Trainer, error) { return &l, nil }}}
}

func TestRanksFollowTheObjective(t *testing.T) {
	task := build(t, "ChainInterval-v0", gym.Options{"cost": 2})
	table := tabulate(t, sweepOf(t, task, 1000, lottery{periods: []int{32}}.entrant(), entrant(t, "clock", nil), entrant(t, "optimal", nil)))
	lazy, clock, best := table.Rows[0], table.Rows[1], table.Rows[2]
	require.Equal(t, []int{3, 2, 1}, []int{lazy.Rank, clock.Rank, best.Rank})
	require.Negative(t, lazy.OverClock.High)
	require.InDelta(t, lazy.DiscountedReturn.Mean-clock.DiscountedReturn.Mean, lazy.OverClock.Mean, 1e-9)
	require.Regexp(t, `(?s)by discounted return.*optimal.*clock.*lottery`, table.String())
}

func TestChanceDecidesNoRank(t *testing.T) {
	task := build(t, "ChainInterval-v0", gym.Options{"cost": 2})
	rows := tabulate(t, sweepOf(t, task, 1000, entrant(t, "optimal", nil), entrant(t, "gaussian-q", gym.Options{"steps": 500_000}))).Rows
	require.Greater(t, rows[1].DiscountedReturn.Mean, rows[0].DiscountedReturn.Mean, "these episodes happen to favour the learner")
	require.Equal(t, []int{1, 1}, []int{rows[0].Rank, rows[1].Rank})
}

func TestIntervalsCoverAKnownTruth(t *testing.T) {
	const sweeps = 200
	for name, c := range map[string]struct {
		options gym.Options
		periods []int
	}{
		"seeds that agree":  {gym.Options{"sensing": "interval", "cost": 1, "max_ticks": 40}, []int{9}},
		"seeds that differ": {gym.Options{"sensing": "skip", "cost": 0.3, "max_ticks": 40, "discount": 1}, []int{3, 4, 5, 6, 7, 8, 9, 10, 11, 12}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			task, truth := build(t, "Chain-v0", c.options), 0.0
			for _, period := range c.periods {
				policy := restartAndWait(period)
				for state := range policy {
					policy[state].Controls = policy[state].Controls[:1]
				}
				value, err := dp.Value(t.Context(), task, policy)
				require.NoError(t, err)
				truth += value.StartValue / float64(len(c.periods))
			}
			clock, err := dp.BestClock(t.Context(), task, "")
			require.NoError(t, err)
			covered, coveredOverClock := 0, 0
			for salt := range uint64(sweeps) {
				sweep := sweepOf(t, task, 100, lottery{c.periods, salt}.entrant(), entrant(t, "clock", nil))
				sweep.Seed = 100 * salt
				row := tabulate(t, sweep).Rows[0]
				if row.DiscountedReturn.Low <= truth && truth <= row.DiscountedReturn.High {
					covered++
				}
				if row.OverClock.Low <= truth-clock.StartValue && truth-clock.StartValue <= row.OverClock.High {
					coveredOverClock++
				}
			}
			require.GreaterOrEqual(t, covered, sweeps*9/10)
			require.GreaterOrEqual(t, coveredOverClock, sweeps*9/10)
		})
	}
}

func files(t *testing.T, folder string) []string {
	paths, err := filepath.Glob(filepath.Join(folder, "*.json"))
	require.NoError(t, err)
	return paths
}

func TestCopiesCountOnceAndUnlikeRunsAreRefused(t *testing.T) {
	task := build(t, "ChainInterval-v0", nil)
	sweep, including := sweepOf(t, task, 20, entrant(t, "qlearn", gym.Options{"steps": 640})), sweepOf(t, task, 20)
	tabulate(t, sweep)
	paths := files(t, filepath.Join(sweep.Folder, "runs"))
	run, err := bench.Load(paths[0])
	require.NoError(t, err)
	copied, twin := filepath.Join(t.TempDir(), "copy.json"), filepath.Join(t.TempDir(), "twin.json")
	require.NoError(t, atomicfile.WriteJSON(copied, run))
	run.ID = "another seed that learnt the same"
	require.NoError(t, atomicfile.WriteJSON(twin, run))
	runs, err := including.Include(slices.Concat(paths, paths, []string{copied, twin}), task)
	require.NoError(t, err)
	require.Len(t, runs, 4)

	sweep.Entrants[0].Changes["steps"] = 1280
	tabulate(t, sweep)
	_, err = including.Include(files(t, filepath.Join(sweep.Folder, "runs")), task)
	require.ErrorContains(t, err, "different settings")
}

func TestADamagedRunIsDoneAgain(t *testing.T) {
	sweep := sweepOf(t, build(t, "ChainInterval-v0", nil), 20, entrant(t, "clock", nil))
	first := tabulate(t, sweep).String()
	path := files(t, filepath.Join(sweep.Folder, "runs"))[0]
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, []byte(strings.Replace(string(content), `"cost":1,`, `"cost":null,`, 1)), 0o666))
	require.Equal(t, first, tabulate(t, sweep).String())
}

// Every later release must open these files.
func TestRunsOfTheFirstFormatStillOpen(t *testing.T) {
	task := build(t, "ChainInterval-v0", nil)
	// Its revision changed nothing on this task, so it can stand for an agent that has had none.
	unrevised := entrant(t, "qlearn", gym.Options{"steps": 3000})
	unrevised.Revision = ""
	sweep := sweepOf(t, task, 20, unrevised)
	sweep.Seeds = 2
	fresh := tabulate(t, sweep).Rows[0]
	sweep.Folder = t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(sweep.Folder, "runs"), os.DirFS("testdata/version1-interval")))
	table := tabulate(t, sweep)
	old := table.Rows[0]
	require.Len(t, files(t, filepath.Join(sweep.Folder, "runs")), 2, "the sweep resumes from them")
	require.InDelta(t, fresh.DiscountedReturn.Mean, old.DiscountedReturn.Mean, 1e-9)
	require.Equal(t, fresh.Looks, old.Looks)
	require.False(t, old.Return.Known() || old.TaskReturn.Known() || old.Cost.Known() || old.Curve != nil, "these mixed discounting")
	require.Contains(t, string(table.CSV()), fmt.Sprintf("\nqlearn,1,2,,,,,,,%v,", old.DiscountedReturn.Mean))
	require.NoError(t, table.Save(sweep.Folder))

	task = build(t, "MeasuringValue-v0", gym.Options{"sensing": "skip"})
	runs, err := sweepOf(t, task, 20).Include(files(t, "testdata/version1-skip"), task)
	require.NoError(t, err)
	whole := bench.Tabulate(runs).Rows[0]
	require.InDelta(t, whole.DiscountedReturn.Mean, whole.Return.Mean, 1e-12)
	require.InDelta(t, whole.DiscountedReturn.Mean, whole.Curve[len(whole.Curve)-1].DiscountedReturn, 1e-12)
}
