package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/peekgym/peekgym/gym"
)

func envsCommand(catalog gym.Catalog) *cobra.Command {
	command := &cobra.Command{Use: "envs [TASK]", Short: "List the tasks, or describe one's spaces and options", Args: cobra.MaximumNArgs(1)}
	show, chosen := printer(command), taskFlags(command, catalog)
	command.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			all, err := catalog.List()
			if err != nil {
				return err
			}
			return show(all, func(w io.Writer) {
				for _, task := range all {
					fmt.Fprintf(w, "%s\t%s\n", task.ID, task.Doc)
				}
			})
		}
		entry, _ := catalog.Entry(args[0]) // A model file has no entry, and needs no example.
		task, err := chosen.build(args[0], entry.Example)
		if err != nil {
			return err
		}
		listing := task.Listing()
		return show(listing, func(w io.Writer) {
			fmt.Fprintf(w, "%s: %s\n\naction\t%s\nobservation\t%s\n", listing.ID, listing.Doc, listing.Action, listing.Observation)
			printSettings(w, "option", listing.Options)
		})
	}
	return command
}
