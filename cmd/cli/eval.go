package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/solvers/optimal"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/atomicfile"
	"github.com/peekgym/peekgym/internal/interrupt"
	"github.com/peekgym/peekgym/internal/printed"
)

// playing is a task and a policy for it, as the flags of eval and watch give them.
type playing struct {
	task     *taskChoice
	place    *place
	training *training
	file     string
}

func playingFlags(command *cobra.Command, catalog gym.Catalog, roster agents.Roster) *playing {
	p := &playing{task: taskFlags(command, catalog), place: placeFlag(command), training: trainingFlags(command, roster, "train-seed")}
	command.Flags().StringVar(&p.file, "policy", "", "a policy `file` from train; with no TASK, it plays its own")
	for _, training := range []string{"agent", "set", "steps", "train-seed"} {
		command.MarkFlagsMutuallyExclusive("policy", training)
	}
	return p
}

// player is a policy that is ready to play.
type player struct {
	agents.Source
	name   string
	policy agents.Policy
}

// prepare loads the policy, or trains the agent. It first calls check on the task, so that a mistake wastes no training.
func (p *playing) prepare(command *cobra.Command, args []string, check func(*gym.Task) error) (*player, error) {
	ctx := command.Context()
	var trained *agents.Trained
	var task *gym.Task
	var err error
	switch {
	case p.file != "":
		if trained, err = agents.Load(p.file); err != nil {
			return nil, err
		}
		if len(args) == 0 {
			task, err = p.task.buildUntil(ctx, trained.Task, trained.Options)
		} else if task, err = p.task.buildUntil(ctx, args[0], nil); err == nil {
			noteDifferences(command.ErrOrStderr(), trained, task)
		}
	case p.training.agent == "" || len(args) == 0:
		err = errors.New("give a TASK and --agent NAME, or --policy FILE")
	default:
		task, err = p.task.buildUntil(ctx, args[0], nil)
	}
	if err == nil {
		err = check(task)
	}
	if err != nil {
		return nil, err
	}
	source, err := p.place.reach(ctx, task)
	if err != nil {
		return nil, err
	}
	if trained == nil {
		if trained, err = p.training.run(command, source, nil); err != nil {
			return nil, err
		}
	}
	if trained.Unfinished {
		return nil, fmt.Errorf("interrupted after %d steps of training; peekgym train keeps such a run", trained.Steps)
	}
	policy, err := p.training.roster.Policy(trained, task)
	// watch needs a server's environment unwrapped, to fetch its moments.
	return &player{p.place.source(ctx, task), trained.Agent, policy}, err
}

// noteDifferences says so if a policy plays another task than it learnt, which is allowed but may be a slip.
func noteDifferences(w io.Writer, trained *agents.Trained, task *gym.Task) {
	var differences []string
	if trained.Task != task.ID {
		differences = append(differences, trained.Task)
	}
	for _, name := range task.Differences(trained.Options) {
		if then, _ := json.Marshal(task.Complete(trained.Options)[name]); len(then) <= 40 {
			differences = append(differences, fmt.Sprintf("%s=%s", name, then))
		} else {
			differences = append(differences, "another "+name)
		}
	}
	if len(differences) > 0 {
		fmt.Fprintf(w, "note: this policy was made for %s\n", printed.Text(strings.Join(differences, ", ")))
	}
}

func evalCommand(catalog gym.Catalog, roster agents.Roster) *cobra.Command {
	command := &cobra.Command{
		Use: "eval [TASK] (--agent A | --policy FILE)", Short: "Measure a policy", Args: cobra.MaximumNArgs(1),
		Long:    "Measure a policy. An agent that learns is trained first.",
		Example: "  peekgym eval ChainInterval-v0 --agent clock --episodes 10000",
	}
	show, chosen := printer(command), playingFlags(command, catalog, roster)
	count := command.Flags().Int("episodes", 1000, "how many episodes")
	seed := command.Flags().Uint64("seed", 0, "episode i has this seed plus i")
	tracePath := command.Flags().String("trace", "", "also write every tick of those episodes to this CSV `file`")
	command.RunE = func(command *cobra.Command, args []string) error {
		p, err := chosen.prepare(command, args, func(task *gym.Task) error {
			if err := agents.CheckEvaluation(task, *count, *seed); err != nil || *tracePath == "" {
				return err
			}
			const startOfIt = 1 << 20
			return atomicfile.CheckRoom(command.Context(), *tracePath, startOfIt)
		})
		if err != nil {
			return err
		}
		report, err := p.evaluate(command.Context(), newProgress(command), *count, *seed)
		if err != nil {
			return err
		}
		err = show(report, func(w io.Writer) { fmt.Fprint(w, report) })
		if err != nil || *tracePath == "" {
			return err
		}
		return atomicfile.Stream(*tracePath, func(w io.Writer) error { return p.writeTrace(command.Context(), w, *count, *seed) })
	}
	return command
}

func (p *player) evaluate(ctx context.Context, progress *progress, count int, seed uint64) (*agents.Report, error) {
	defer progress.clear()
	progress.say("playing %d episodes", count)
	episodes, err := interrupt.Abandon(ctx, func() (*agents.Episodes, error) {
		return agents.Evaluate(ctx, p.Source, p.policy, count, seed)
	})
	if err != nil {
		return nil, err
	}
	progress.say("comparing with the optimum")
	// An interrupt now ends only the comparison: the played episodes are still reported.
	return optimal.Score(ctx, p.Task, p.name, episodes, new(agents.Tally)), nil
}
