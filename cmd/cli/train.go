package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/roster"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/atomicfile"
)

// training is an agent and its settings, as flags give them.
type training struct {
	agent string
	pairs []string
	steps int
	seed  uint64
}

func trainingFlags(command *cobra.Command, seedFlag string) *training {
	t, flags := new(training), command.Flags()
	flags.StringVar(&t.agent, "agent", "", "the agent; see peekgym agents")
	flags.StringArrayVarP(&t.pairs, "set", "s", nil, "a setting of the agent, as `key=value`")
	flags.IntVar(&t.steps, "steps", 0, "decisions to learn from (default: the agent's)")
	flags.Uint64Var(&t.seed, seedFlag, 0, "the seed of training")
	return t
}

func (t *training) run(command *cobra.Command, source agents.Source) (*agents.Trained, error) {
	agent, err := roster.All().Find(t.agent)
	if err != nil {
		return nil, err
	}
	changes, err := parsePairs(t.pairs)
	if err != nil {
		return nil, err
	}
	if command.Flags().Changed("steps") && agent.Learns {
		if changes["steps"] = t.steps; t.steps < 1 {
			return nil, fmt.Errorf("--steps must be at least 1, not %d", t.steps)
		}
	}
	progress, shown := newProgress(command), -1
	defer progress.clear()
	progress.say("preparing %s", agent.Name)
	return agent.Train(command.Context(), agents.Run{Source: source, Seed: t.seed, Observer: func(p agents.Progress, _ func() agents.Tensors) {
		if permille := int(1000 * p.Share); permille > shown {
			shown = permille
			progress.say("training %s: %.1f%%, %d steps", agent.Name, 100*p.Share, p.Steps)
		}
	}}, changes)
}

func trainCommand(catalog gym.Catalog) *cobra.Command {
	command := &cobra.Command{
		Use: "train TASK --agent A --out FILE", Short: "Learn a policy, and save it", Args: cobra.ExactArgs(1),
		Long:    "Learn a policy, and save it. An interrupt saves what has been learnt so far.",
		Example: "  peekgym train ChainInterval-v0 --agent gaussian-q --seed 1 --out chain.safetensors",
	}
	show, chosen, where, how := printer(command), taskFlags(command, catalog), placeFlag(command), trainingFlags(command, "seed")
	out := command.Flags().String("out", "", "the policy `file` to write")
	_, _ = command.MarkFlagRequired("agent"), command.MarkFlagRequired("out")
	command.RunE = func(command *cobra.Command, args []string) error {
		task, err := chosen.build(args[0], nil)
		if err != nil {
			return err
		}
		if err := atomicfile.Check(*out); err != nil {
			return err
		}
		trained, failure := how.run(command, where.source(command.Context(), task))
		if trained == nil {
			return failure
		}
		if err := trained.Save(*out); err != nil {
			return errors.Join(failure, err)
		}
		if failure != nil {
			return fmt.Errorf("%w; what was learnt in %d steps is saved in %s", failure, trained.Steps, *out)
		}
		seconds, interrupted := trained.Elapsed.Seconds(), command.Context().Err() != nil
		return show(map[string]any{
			"task": task.ID, "agent": trained.Agent, "seed": trained.Seed, "steps": trained.Steps, "seconds": seconds,
			"interrupted": interrupted, "out": *out,
		}, func(w io.Writer) {
			if interrupted {
				fmt.Fprint(w, "Interrupted. ")
			}
			fmt.Fprintf(w, "Saved %s: %s on %s, %d steps in %.2f s.\n", *out, trained.Agent, task.ID, trained.Steps, seconds)
		})
	}
	return command
}
