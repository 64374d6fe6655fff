package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/settings"
)

func solveCommand(catalog gym.Catalog) *cobra.Command {
	command := &cobra.Command{
		Use: "solve TASK", Short: "Find the optimal policy of a tabular task or a model file", Args: cobra.ExactArgs(1),
		Example: "  peekgym solve ChainInterval-v0\n  peekgym solve machine.yaml -o sensing=interval -o cost=2",
	}
	show, chosen, how := printer(command), taskFlags(command, catalog), dp.Defaults()
	command.Flags().StringVar(&how.Objective, "objective", how.Objective, "horizon, discounted or total; auto is horizon if max_ticks is given")
	command.Flags().StringVar(&how.Search, "search", how.Search, "under interval: exhaustive, or unimodal as in the 1993 paper")
	command.Flags().Float64Var(&how.Budget, "budget", how.Budget, "under plan and skip: the work to spend on the search, in `seconds` of a two-core machine")
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := settings.Decode("flag", settings.Values(&how), &how); err != nil {
			return err
		}
		task, err := chosen.build(args[0], nil)
		if err != nil {
			return err
		}
		progress := newProgress(command)
		progress.say("solving %s", task.Title())
		solution, err := dp.Solve(command.Context(), task, how)
		progress.clear()
		if err != nil {
			return err
		}
		return show(solution, func(w io.Writer) { fmt.Fprint(w, solution) })
	}
	return command
}
