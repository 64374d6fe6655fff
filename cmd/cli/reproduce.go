package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/peekgym/peekgym/agents/compare/reproduce"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/atomicfile"
	"github.com/peekgym/peekgym/internal/interrupt"
	"github.com/peekgym/peekgym/render/plot"
)

type reproduction interface {
	Markdown() string
	Figures() map[string]plot.Chart
}

func reproduceCommand(catalog gym.Catalog) *cobra.Command {
	papers := []string{"hansen", "pendulum"}
	command := &cobra.Command{
		Use: "reproduce [hansen | pendulum]", Short: "Compute the papers' results, and show theirs beside ours",
		ValidArgs: papers, Args: cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
	}
	show, flags := printer(command), command.Flags()
	out := flags.String("out", "results", "the `folder` for the reports and figures")
	seeds := flags.Int("seeds", 5, "training seeds for the pendulum")
	steps := flags.Int("steps", 0, "decisions for each of its runs (default: the preset's)")
	compute := func(paper string) (reproduction, error) {
		if paper == "hansen" {
			return reproduce.Hansen(command.Context(), catalog)
		}
		progress, changes := newProgress(command), gym.Options{}
		defer progress.clear()
		if *steps != 0 {
			changes["steps"] = *steps
		}
		return reproduce.Pendulum(command.Context(), catalog, *seeds, changes, func(started, all int) { progress.say("training %d of %d", started, all) })
	}
	command.RunE = func(_ *cobra.Command, chosen []string) error {
		if len(chosen) == 0 {
			chosen = papers
		}
		if *seeds < 1 || *seeds > 1000 {
			return fmt.Errorf("--seeds must be from 1 to 1000, not %d", *seeds)
		}
		if err := checkReproductions(command.Context(), *out, chosen); err != nil {
			return err
		}
		prepareLongRun()
		results := map[string]reproduction{}
		var unsaved error
		for _, paper := range chosen {
			result, err := interrupt.Abandon(command.Context(), func() (reproduction, error) { return compute(paper) })
			if err != nil {
				return errors.Join(unsaved, err)
			}
			results[paper] = result
			unsaved = errors.Join(unsaved, saveReproduction(*out, paper, result))
		}
		return errors.Join(unsaved, show(results, func(w io.Writer) {
			for _, paper := range chosen {
				fmt.Fprintln(w, results[paper].Markdown())
			}
			if unsaved == nil {
				fmt.Fprintf(w, "Saved in %s.\n", *out)
			}
		}))
	}
	return command
}

// checkReproductions tries the disk before any time is spent.
func checkReproductions(ctx context.Context, folder string, papers []string) error {
	// The pendulum's figures take most of this.
	const room = 1 << 20
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	for _, paper := range papers {
		stem := filepath.Join(folder, paper)
		if err := cmp.Or(atomicfile.CheckRoom(ctx, stem+".json", room), atomicfile.Check(stem+".md")); err != nil {
			return err
		}
	}
	return nil
}

func saveReproduction(folder, paper string, result reproduction) error {
	stem := filepath.Join(folder, paper)
	err := errors.Join(atomicfile.WriteJSON(stem+".json", result), atomicfile.Write(stem+".md", []byte(result.Markdown())))
	for name, chart := range result.Figures() {
		err = errors.Join(err, chart.Save(filepath.Join(folder, name)))
	}
	return err
}
