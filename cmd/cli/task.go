package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/peekgym/peekgym/envs/modelfile"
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

// build makes a task from an id or a model file. Its -o flags override the given options.
func (c *taskChoice) build(name string, base gym.Options) (*gym.Task, error) {
	options, err := parsePairs(c.pairs)
	if err != nil {
		return nil, err
	}
	if _, unknown := c.catalog.Entry(name); unknown != nil && name != gym.OutsideID {
		if _, missing := os.Stat(name); missing != nil && filepath.Ext(name) == "" {
			return nil, unknown
		}
		if _, twice := options["model"]; twice {
			return nil, fmt.Errorf("%s is a model, and -o model gives another: choose one", name)
		}
		options["model"] = name
		name = "Tabular-v0"
	}
	if path, ok := options["model"].(string); ok {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		options["model"] = modelfile.File{Name: filepath.Base(path), Content: content}
	}
	return c.catalog.Task(name, gym.Merge(base, options))
}
