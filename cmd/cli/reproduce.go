package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/peekgym/peekgym/agents/reproduce"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/atomicfile"
)

type reproduction interface{ Markdown() string }

func reproduceCommand(catalog gym.Catalog) *cobra.Command {
	papers := []string{"hansen"}
	command := &cobra.Command{
		Use: "reproduce [hansen]", Short: "Compute the papers' results, and show theirs beside ours",
		ValidArgs: papers, Args: cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
	}
	show := printer(command)
	out := command.Flags().String("out", "", "a `folder` for the reports")
	command.RunE = func(command *cobra.Command, chosen []string) error {
		if len(chosen) == 0 {
			chosen = papers
		}
		results := map[string]reproduction{}
		for _, paper := range chosen {
			result, err := reproduce.Hansen(command.Context(), catalog)
			if err == nil && *out != "" {
				err = saveReproduction(*out, paper, result)
			}
			if err != nil {
				return err
			}
			results[paper] = result
		}
		return show(results, func(w io.Writer) {
			for _, paper := range chosen {
				fmt.Fprintln(w, results[paper].Markdown())
			}
		})
	}
	return command
}

func saveReproduction(folder, paper string, result reproduction) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	if err := atomicfile.WriteJSON(filepath.Join(folder, paper+".json"), result); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(folder, paper+".md"), []byte(result.Markdown()))
}
