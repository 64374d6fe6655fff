package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
)

type agentListing struct {
	Name   string `json:"name"`
	Doc    string `json:"doc"`
	Learns bool   `json:"learns"`
	// Task is the one for which Settings holds the defaults.
	Task     string        `json:"task"`
	Settings []gym.Setting `json:"settings"`
}

func agentsCommand(catalog gym.Catalog, roster agents.Roster) *cobra.Command {
	command := &cobra.Command{
		Use: "agents [AGENT [TASK]]", Short: "List the agents, or describe one's settings for a task", Args: cobra.MaximumNArgs(2),
	}
	show, chosen := printer(command), taskFlags(command, catalog)
	command.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			var all []agentListing
			for _, agent := range roster {
				listing, _ := describeAgent(agent, examples(catalog)...)
				all = append(all, listing)
			}
			return show(all, func(w io.Writer) {
				for _, agent := range all {
					fmt.Fprintf(w, "%s\t%s\n", agent.Name, agent.Doc)
				}
			})
		}
		agent, err := roster.Find(args[0])
		if err != nil {
			return err
		}
		tasks := examples(catalog)
		if len(args) == 2 {
			task, err := chosen.build(args[1], nil)
			if err != nil {
				return err
			}
			tasks = []*gym.Task{task}
		}
		listing, err := describeAgent(agent, tasks...)
		if err != nil {
			return err
		}
		return show(listing, func(w io.Writer) {
			fmt.Fprintf(w, "%s: %s\nIts defaults for %s; change them with -s key=value.\n", listing.Name, listing.Doc, listing.Task)
			printSettings(w, "setting", listing.Settings)
		})
	}
	return command
}

// examples builds every task as it is, and then under skip.
func examples(catalog gym.Catalog) (tasks []*gym.Task) {
	for _, options := range []gym.Options{nil, {"sensing": "skip"}} {
		for _, entry := range catalog.Entries {
			if task, err := catalog.Task(entry.ID, gym.Merge(entry.Example, options)); err == nil {
				tasks = append(tasks, task)
			}
		}
	}
	return tasks
}

// describeAgent gives the agent's settings for the first of the tasks that it can play.
func describeAgent(agent agents.Agent, tasks ...*gym.Task) (listing agentListing, err error) {
	listing = agentListing{Name: agent.Name, Doc: agent.Doc, Learns: agent.Learns}
	for _, task := range tasks {
		if listing.Settings, err = agent.Settings(task); err == nil {
			playing := agent.For(task)
			listing.Doc, listing.Learns = playing.Doc, playing.Learns
			listing.Task = task.ID
			break
		}
	}
	return listing, err
}
