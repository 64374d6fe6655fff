package cli

import (
	"github.com/spf13/cobra"

	"github.com/peekgym/peekgym/gym"
)

// taskChoice is a command's task, as its argument and -o flags give it.
type taskChoice struct {
	catalog gym.Catalog
	pairs   []string
}

func taskFlags(command *cobra.Command, catalog gym.Catalog) *taskChoice {
	choice := &taskChoice{catalog: catalog}
	command.Flags().StringArrayVarP(&choice.pairs, "option", "o", nil, "an option of the task, as `key=value`")
	return choice
}

// build makes the task. Its -o flags override the given options.
func (c *taskChoice) build(name string, base gym.Options) (*gym.Task, error) {
	options, err := parsePairs(c.pairs)
	if err != nil {
		return nil, err
	}
	return c.catalog.Task(name, gym.Merge(base, options))
}
