package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/peekgym/peekgym/agents/solvers"
	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/atomicfile"
	"github.com/peekgym/peekgym/internal/settings"
	"github.com/peekgym/peekgym/render/policyplot"
)

func solveCommand(catalog gym.Catalog) *cobra.Command {
	command := &cobra.Command{
		Use: "solve TASK", Short: "Find the optimal policy of a tabular task or a model file", Args: cobra.ExactArgs(1),
		Example: "  peekgym solve ChainInterval-v0\n  peekgym solve machine.yaml -o sensing=interval -o cost=2\n" +
			"  peekgym solve ChainInterval-v0 --costs 0.5,2",
	}
	show, chosen, how := printer(command), taskFlags(command, catalog), dp.Defaults()
	command.Flags().StringVar(&how.Objective, "objective", how.Objective, "horizon, discounted, total or average; auto is horizon if max_ticks is given")
	command.Flags().StringVar(&how.Search, "search", how.Search, "under interval: exhaustive, or unimodal as in the 1993 paper")
	command.Flags().Float64Var(&how.Budget, "budget", how.Budget, "the work to spend on a search of strings or of beliefs, in `seconds` of a two-core machine")
	costs := command.Flags().Float64Slice("costs", nil, "find the prices of a look at which the plan changes, within `LOW,HIGH`, or from 0 up to one price")
	picture := command.Flags().String("picture", "", "also draw the policy in this PNG `file`")
	command.MarkFlagsMutuallyExclusive("costs", "picture")
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := settings.Decode("flag", settings.Values(&how), &how); err != nil {
			return err
		}
		if len(*costs) > 0 {
			prices, err := sweepPrices(command, chosen, args[0], *costs, how)
			if err != nil {
				return err
			}
			return show(prices, func(w io.Writer) { fmt.Fprint(w, prices) })
		}
		task, err := chosen.build(args[0], nil)
		if err != nil {
			return err
		}
		if *picture != "" {
			if err := cmp.Or(policyplot.Check(task), atomicfile.Check(*picture)); err != nil {
				return err
			}
		}
		progress := newProgress(command)
		progress.say("solving %s", task.Title())
		how.Progress = func(lower, upper float64) { progress.say("%s", solvers.Closing(task, lower, upper)) }
		solution, err := solvers.Solve(command.Context(), task, how)
		progress.clear()
		if err != nil {
			return err
		}
		if err := show(solution, func(w io.Writer) { fmt.Fprint(w, solution) }); err != nil || *picture == "" {
			return err
		}
		content, err := policyplot.PNG(command.Context(), task, solution)
		if err != nil {
			return err
		}
		return atomicfile.Write(*picture, content)
	}
	return command
}

func sweepPrices(command *cobra.Command, chosen *taskChoice, name string, costs []float64, how dp.Settings) (*dp.Prices, error) {
	options, err := parsePairs(chosen.pairs)
	if err != nil {
		return nil, err
	}
	if _, twice := options["cost"]; twice {
		return nil, errors.New("--costs gives a range of prices, and -o cost gives one: choose")
	}
	if len(costs) == 1 {
		costs = append(costs, 0)
	}
	progress := newProgress(command)
	defer progress.clear()
	build := func(cost float64) (*gym.Task, error) {
		progress.say("solving at a price of %.6g", cost)
		task, err := chosen.build(name, gym.Options{"cost": cost})
		if err == nil && solvers.OnBeliefs(task) {
			return nil, fmt.Errorf("--costs needs exact looks at the whole state, and %s must be planned on beliefs; solve it at each price", task.Title())
		}
		return task, err
	}
	return dp.SweepPrices(command.Context(), build, slices.Min(costs), slices.Max(costs), how)
}
