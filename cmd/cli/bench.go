package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/compare/bench"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/interrupt"
)

type benchFlags struct {
	bench.Plan
	roster agents.Roster
	task   *taskChoice
	place  *place
	pairs  []string
	period time.Duration
}

func benchCommand(catalog gym.Catalog, roster agents.Roster) *cobra.Command {
	command := &cobra.Command{
		Use: "bench TASK --agents A,B --costs X,Y --out DIR", Short: "Compare agents over prices and training seeds", Args: cobra.ExactArgs(1),
		Long:    "Compare agents over prices and training seeds. An interrupted sweep resumes when it is run again.",
		Example: "  peekgym bench PendulumGust-v0 --agents clock,planner,ppo --costs 0.1,0.5,2 --seeds 3 --out results",
	}
	show, f, flags := printer(command), &benchFlags{task: taskFlags(command, catalog), place: placeFlag(command), roster: roster}, command.Flags()
	flags.StringSliceVar(&f.Agents, "agents", nil, "the agents; with clock among them, each gets its paired difference from it")
	flags.Float64SliceVar(&f.Costs, "costs", nil, "the prices of a look (default: the task's)")
	flags.IntVar(&f.Seeds, "seeds", 3, "training seeds for each learner")
	flags.IntVar(&f.Steps, "steps", 0, "decisions for each learner (default: the agent's)")
	flags.StringArrayVarP(&f.pairs, "set", "s", nil, "a setting of one agent, as `agent.key=value`")
	flags.IntVar(&f.Episodes, "episodes", 1000, "episodes of each evaluation")
	flags.Uint64Var(&f.Seed, "seed", 0, "episode i has this seed plus i")
	flags.StringArrayVar(&f.Include, "include", nil, "a saved peekgym.evaluate result, or a folder of them, to show with the rest")
	flags.StringVar(&f.Folder, "out", "results", "the `folder` for the table, the plots and each run")
	checkpointFlag(command, &f.period)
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

func (f *benchFlags) prepare(ctx context.Context, name string) (*bench.Sweep, error) {
	task, err := f.task.build(name, nil)
	if err != nil {
		return nil, err
	}
	f.Settings, err = parsePairs(f.pairs)
	if err != nil {
		return nil, err
	}
	return f.Sweep(f.task.catalog, f.roster, task, func(priced *gym.Task) (agents.Source, error) { return f.place.reach(ctx, priced) })
}

func (f *benchFlags) run(command *cobra.Command, name string) (*bench.Table, error) {
	ctx := command.Context()
	sweep, err := interrupt.Abandon(ctx, func() (*bench.Sweep, error) { return f.prepare(ctx, name) })
	if err != nil {
		return nil, err
	}
	prepareLongRun()
	progress := newProgress(command)
	defer progress.clear()
	sweep.CheckpointPeriod = f.period
	sweep.Progress = func(done, all int) { progress.say("%d of %d runs are done", done, all) }
	sweep.Warn = progress.warn
	runs, err := sweep.Run(ctx)
	if ctx.Err() != nil {
		return nil, fmt.Errorf("interrupted; the work so far is kept in %s, and the same command resumes", f.Folder)
	}
	if err != nil {
		return nil, err
	}
	return sweep.Table(runs), nil
}
