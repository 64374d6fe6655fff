package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/compare/bench"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/interrupt"
)

type benchFlags struct {
	roster agents.Roster
	bench.Sweep
	task                  *taskChoice
	place                 *place
	names, pairs, include []string
	costs                 []float64
	steps                 int
}

func benchCommand(catalog gym.Catalog, roster agents.Roster) *cobra.Command {
	command := &cobra.Command{
		Use: "bench TASK --agents A,B --costs X,Y --out DIR", Short: "Compare agents over prices and training seeds", Args: cobra.ExactArgs(1),
		Long:    "Compare agents over prices and training seeds. An interrupted sweep resumes when it is run again.",
		Example: "  peekgym bench PendulumGust-v0 --agents clock,planner,ppo --costs 0.1,0.5,2 --seeds 3 --out results",
	}
	show, f, flags := printer(command), &benchFlags{task: taskFlags(command, catalog), place: placeFlag(command), roster: roster}, command.Flags()
	flags.StringSliceVar(&f.names, "agents", nil, "the agents; with clock among them, each gets its paired difference from it")
	flags.Float64SliceVar(&f.costs, "costs", nil, "the prices of a look (default: the task's)")
	flags.IntVar(&f.Seeds, "seeds", 3, "training seeds for each learner")
	flags.IntVar(&f.steps, "steps", 0, "decisions for each learner (default: the agent's)")
	flags.StringArrayVarP(&f.pairs, "set", "s", nil, "a setting of one agent, as `agent.key=value`")
	flags.IntVar(&f.Episodes, "episodes", 1000, "episodes of each evaluation")
	flags.Uint64Var(&f.Seed, "seed", 0, "episode i has this seed plus i")
	flags.StringArrayVar(&f.include, "include", nil, "a saved peekgym.evaluate result, or a folder of them, to show with the rest")
	flags.StringVar(&f.Folder, "out", "results", "the `folder` for the table, the plots and each run")
	checkpointFlag(command, &f.CheckpointPeriod)
	command.RunE = func(command *cobra.Command, args []string) error {
		table, err := f.run(command, args[0])
		if err != nil {
			return err
		}
		unsaved := table.Save(f.Folder)
		return errors.Join(unsaved, show(table, func(w io.Writer) {
			fmt.Fprint(w, table)
			if unsaved == nil {
				fmt.Fprintf(w, "\nThe CSV, JSON and plots are in %s.\n", f.Folder)
			}
		}))
	}
	return command
}

func distinct[T comparable](all []T) (kept []T) {
	for _, x := range all {
		if !slices.Contains(kept, x) {
			kept = append(kept, x)
		}
	}
	return kept
}

func (f *benchFlags) enter() error {
	changes, err := parsePairs(f.pairs)
	if err != nil {
		return err
	}
	if f.Seeds < 1 || f.Seeds > 10_000 {
		return fmt.Errorf("--seeds must be from 1 to 10000, not %d", f.Seeds)
	}
	for i, name := range f.names {
		f.names[i] = strings.TrimSpace(name)
	}
	for _, name := range distinct(f.names) {
		agent, err := f.roster.Find(name)
		if err != nil {
			return err
		}
		entrant := bench.Entrant{Agent: agent, Changes: gym.Options{}}
		if f.steps != 0 && agent.Learns {
			entrant.Changes["steps"] = f.steps
		}
		for key, value := range changes {
			if setting, own := strings.CutPrefix(key, agent.Name+"."); own {
				entrant.Changes[setting] = value
				delete(changes, key)
			}
		}
		f.Entrants = append(f.Entrants, entrant)
	}
	for key := range changes {
		return fmt.Errorf("the setting %q must start with the name of one of --agents, as in ppo.rate", key)
	}
	return nil
}

func (f *benchFlags) included(task *gym.Task) (runs []bench.Run, err error) {
	var paths []string
	for _, given := range f.include {
		entries, notFolder := os.ReadDir(given)
		if notFolder != nil {
			paths = append(paths, given)
		}
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) == ".json" {
				paths = append(paths, filepath.Join(given, entry.Name()))
			}
		}
	}
	return f.Include(paths, task)
}

// prepare completes the sweep, and returns the runs to include.
func (f *benchFlags) prepare(ctx context.Context, name string) ([]bench.Run, error) {
	task, err := f.task.build(name, nil)
	if err == nil {
		err = f.enter()
	}
	if err != nil {
		return nil, err
	}
	others, err := f.included(task)
	if err != nil {
		return nil, err
	}
	if len(others)+len(f.names) == 0 {
		return nil, errors.New("give --agents, or results to --include")
	}
	if len(f.costs) == 0 {
		f.costs = []float64{task.Rules.Cost}
	}
	for _, cost := range distinct(f.costs) {
		priced, err := f.task.catalog.Task(task.ID, gym.Merge(task.Options(), gym.Options{"cost": cost}))
		if err != nil {
			return nil, err
		}
		source, err := f.place.reach(ctx, priced)
		if err != nil {
			return nil, err
		}
		f.Sources = append(f.Sources, source)
	}
	return others, nil
}

func (f *benchFlags) run(command *cobra.Command, name string) (*bench.Table, error) {
	ctx := command.Context()
	others, err := interrupt.Abandon(ctx, func() ([]bench.Run, error) { return f.prepare(ctx, name) })
	if err != nil {
		return nil, err
	}
	prepareLongRun()
	progress := newProgress(command)
	defer progress.clear()
	f.Progress = func(done, all int) { progress.say("%d of %d runs are done", done, all) }
	f.Warn = progress.warn
	runs, err := f.Run(ctx)
	if ctx.Err() != nil {
		return nil, fmt.Errorf("interrupted; the work so far is kept in %s, and the same command resumes", f.Folder)
	}
	if err != nil {
		return nil, err
	}
	table := bench.Tabulate(append(runs, others...))
	table.Title = f.Sources[0].Task.Title()
	return table, nil
}
