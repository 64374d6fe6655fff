// Package cli is the peekgym command. A program that adds tasks, sensing rules or agents of its own calls [Main] with them.
package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/roster"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/printed"
)

// Main runs the command line with the built-in agents and any more, and exits with status 1 if the command fails.
func Main(catalog gym.Catalog, more ...agents.Agent) {
	if err := New(catalog, more...).ExecuteContext(untilSignal()); err != nil {
		fmt.Fprintln(os.Stderr, "peekgym:", printed.Text(err.Error()))
		os.Exit(1)
	}
}

// New returns the root command.
func New(catalog gym.Catalog, more ...agents.Agent) *cobra.Command {
	all, clash := roster.All().With(more...)
	root := &cobra.Command{
		Use: "peekgym", Short: "Reinforcement-learning environments in which looking costs something",
		Version: gym.Version, SilenceUsage: true, SilenceErrors: true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return clash },
	}
	root.AddCommand(
		serveCommand(catalog, all), envsCommand(catalog), solveCommand(catalog), reproduceCommand(catalog),
		agentsCommand(catalog, all), trainCommand(catalog, all), evalCommand(catalog, all), benchCommand(catalog, all), watchCommand(catalog, all),
	)
	return root
}

// printer gives a command the flag --json. It returns a function that prints a result in the chosen form.
func printer(command *cobra.Command) func(result any, forPeople func(io.Writer)) error {
	asJSON := command.Flags().Bool("json", false, "print JSON")
	return func(result any, forPeople func(io.Writer)) error {
		if *asJSON {
			return printJSON(command.OutOrStdout(), result)
		}
		return printTable(command.OutOrStdout(), forPeople)
	}
}

func printJSON(w io.Writer, result any) error {
	text, err := json.MarshalIndent(result, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(w, printed.JSON(string(text)))
	return err
}

// printTable aligns what write gives at its tabs.
func printTable(w io.Writer, write func(io.Writer)) error {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	write(table)
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := io.WriteString(w, printed.Text(text.String()))
	return err
}

// parsePairs reads key=value flags. A value is JSON if it can be, and otherwise text.
func parsePairs(pairs []string) (gym.Options, error) {
	values := gym.Options{}
	for _, pair := range pairs {
		key, text, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, fmt.Errorf("%q must be written as key=value", pair)
		}
		var value any = text
		switch lower := strings.ToLower(text); {
		case lower == "true" || lower == "false":
			value = lower == "true"
		case json.Valid([]byte(text)):
			value = json.RawMessage(text)
		default:
			if number, err := strconv.ParseFloat(text, 64); err == nil { // Such as .5
				value = number
			}
		}
		values[key] = value
	}
	return values, nil
}

func printSettings(w io.Writer, heading string, all []gym.Setting) {
	fmt.Fprintf(w, "\n%s\tvalue\tmeaning\n", heading)
	for _, s := range all {
		value, _ := json.Marshal(s.Value)
		if len(s.Choices) > 0 {
			s.Doc += " (" + strings.Join(s.Choices, ", ") + ")"
		}
		fmt.Fprintf(w, "%s\t%.24s\t%s\n", s.Name, strings.Trim(string(value), `"`), s.Doc)
	}
}
