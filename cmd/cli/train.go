package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/atomicfile"
	"github.com/peekgym/peekgym/internal/interrupt"
	"github.com/peekgym/peekgym/internal/printed"
)

// training is an agent and its settings, as flags give them.
type training struct {
	roster agents.Roster
	agent  string
	pairs  []string
	steps  int
	seed   uint64
}

func trainingFlags(command *cobra.Command, roster agents.Roster, seedFlag string) *training {
	t := &training{roster: roster}
	flags := command.Flags()
	flags.StringVar(&t.agent, "agent", "", "the agent; see peekgym agents")
	flags.StringArrayVarP(&t.pairs, "set", "s", nil, "a setting of the agent, as `key=value`")
	flags.IntVar(&t.steps, "steps", 0, "decisions to learn from (default: the agent's)")
	flags.Uint64Var(&t.seed, seedFlag, 0, "the seed of training")
	return t
}

// run trains the agent. The checkpoint may be nil.
func (t *training) run(command *cobra.Command, source agents.Source, checkpoint *agents.Checkpoint) (*agents.Trained, error) {
	agent, err := t.roster.Find(t.agent)
	if err != nil {
		return nil, err
	}
	agent = agent.For(source.Task)
	changes, err := parsePairs(t.pairs)
	if err != nil {
		return nil, err
	}
	if command.Flags().Changed("steps") && agent.Learns {
		if changes["steps"] = t.steps; t.steps < 1 {
			return nil, fmt.Errorf("--steps must be at least 1, not %d", t.steps)
		}
	}
	prepareLongRun()
	progress, shown := newProgress(command), -1
	defer progress.clear()
	progress.say("preparing %s", agent.Name)
	observe := func(p agents.Progress, _ func() agents.Tensors) {
		if permille := int(1000 * p.Share); permille > shown {
			shown = permille
			progress.say("training %s: %.1f%%, %d steps", agent.Name, 100*p.Share, p.Steps)
		}
	}
	return agent.Train(command.Context(), agents.Run{Source: source, Seed: t.seed, Observer: observe, Checkpoint: checkpoint}, changes)
}

type trainFlags struct {
	show       func(any, func(io.Writer)) error
	task       *taskChoice
	place      *place
	training   *training
	out        string
	checkpoint agents.Checkpoint
}

func trainCommand(catalog gym.Catalog, roster agents.Roster) *cobra.Command {
	command := &cobra.Command{
		Use: "train TASK --agent A --out FILE", Short: "Learn a policy, and save it", Args: cobra.ExactArgs(1),
		Long: "Learn a policy, and save it. An interrupt saves what has been learnt so far.\n" +
			"Until it finishes, a run keeps FILE.checkpoint, from which the same command with --resume carries on.",
		Example: "  peekgym train ChainInterval-v0 --agent gaussian-q --seed 1 --out chain.safetensors",
	}
	f := &trainFlags{show: printer(command), task: taskFlags(command, catalog), place: placeFlag(command), training: trainingFlags(command, roster, "seed")}
	command.Flags().StringVar(&f.out, "out", "", "the policy `file` to write")
	command.Flags().BoolVar(&f.checkpoint.Resume, "resume", false, "carry on from the checkpoint of a run that did not finish")
	checkpointFlag(command, &f.checkpoint.Period)
	_, _ = command.MarkFlagRequired("agent"), command.MarkFlagRequired("out")
	command.RunE = f.run
	return command
}

// prepare builds the task, and tries the disk and the server.
func (f *trainFlags) prepare(ctx context.Context, name string) (agents.Source, error) {
	agent, err := f.training.roster.Find(f.training.agent)
	if err != nil {
		return agents.Source{}, err
	}
	task, err := f.task.buildUntil(ctx, name, nil)
	if err != nil {
		return agents.Source{}, err
	}
	// A learner tries the room for its policy with that for its checkpoints. The others' tables are known only at the end.
	const tablesRoom = 1 << 20
	room := agents.TaskRoom(task)
	if !agent.For(task).Learns {
		room += tablesRoom
	}
	if err := atomicfile.CheckRoom(ctx, f.out, room); err != nil {
		return agents.Source{}, err
	}
	return f.place.reach(ctx, task)
}

// stopGrace leaves the process time to end within 2 s of an interrupt.
const stopGrace = 1700 * time.Millisecond

func (f *trainFlags) run(command *cobra.Command, args []string) error {
	if f.out == "" {
		return errors.New("--out needs a file's name")
	}
	f.checkpoint.Path = f.out + ".checkpoint"
	deadline, cancel := f.checkpoint.Deadline(command.Context(), stopGrace)
	defer cancel()
	_, err := interrupt.Abandon(deadline, func() (any, error) { return nil, f.train(command, args[0]) })
	if !errors.Is(err, agents.ErrNoTime) {
		return err
	}
	atomicfile.RemoveDrafts(f.out)
	atomicfile.RemoveDrafts(f.checkpoint.Path)
	newProgress(command).clear()
	return fmt.Errorf("interrupted with no time to save the policy in %s%s", f.out, f.howToResume())
}

func (f *trainFlags) train(command *cobra.Command, name string) error {
	ctx := command.Context()
	source, err := f.prepare(ctx, name)
	if err != nil {
		return f.explain(ctx, err)
	}
	f.checkpoint.Warn = newProgress(command).warn
	if f.checkpoint.Resume && !f.checkpoint.Exists() {
		fmt.Fprintf(command.ErrOrStderr(), "note: there is no %s, so this run starts from the beginning\n", printed.Name(f.checkpoint.Path))
	}
	trained, failure := f.training.run(command, source, &f.checkpoint)
	if errors.Is(failure, agents.ErrDiverged) {
		return f.diverged(trained, source.Task, failure)
	}
	if trained == nil {
		return f.explain(ctx, failure)
	}
	if err := f.savePolicy(f.out, trained, source.Task); err != nil {
		return fmt.Errorf("%w%s", errors.Join(failure, err), f.howToResume())
	}
	if failure != nil {
		return fmt.Errorf("%w; what was learnt in %d steps is saved in %s%s", failure, trained.Steps, f.out, f.howToResume())
	}
	if !trained.Unfinished {
		if err := f.checkpoint.Remove(); err != nil {
			return err
		}
	}
	return f.report(trained, source.Task)
}

// explain says what to do about a run that ended with no policy.
func (f *trainFlags) explain(ctx context.Context, failure error) error {
	if errors.Is(failure, agents.ErrCheckpointExists) {
		return fmt.Errorf("%w: add --resume to carry it on, or delete it to start again", failure)
	}
	if ctx.Err() != nil {
		return fmt.Errorf("interrupted with no policy to save, so %s is not touched%s", f.out, f.howToResume())
	}
	return failure
}

func (f *trainFlags) savePolicy(path string, trained *agents.Trained, task *gym.Task) error {
	// The learner's memory is far quicker to use again than fresh memory is.
	runtime.GC()
	content, err := f.training.roster.Playable(trained, task)
	if err != nil {
		return err
	}
	return atomicfile.WriteOrRescue(path, content)
}

// diverged saves the last finite policy apart, since it may be far gone. The checkpoint would only diverge again.
func (f *trainFlags) diverged(trained *agents.Trained, task *gym.Task, failure error) error {
	if trained != nil {
		path := f.out + ".diverged"
		if err := f.savePolicy(path, trained, task); err != nil {
			return errors.Join(failure, err)
		}
		failure = fmt.Errorf("%w; the policy before that, after %d steps, is saved in %s", failure, trained.Steps, path)
	}
	return errors.Join(failure, f.checkpoint.Remove())
}

// howToResume ends a message, if there is a checkpoint.
func (f *trainFlags) howToResume() string {
	if !f.checkpoint.Exists() {
		return ""
	}
	return "; the same command with --resume carries on"
}

func (f *trainFlags) report(trained *agents.Trained, task *gym.Task) error {
	seconds := trained.Elapsed.Seconds()
	return f.show(map[string]any{
		"task": trained.Task, "agent": trained.Agent, "seed": trained.Seed, "steps": trained.Steps, "seconds": seconds,
		"interrupted": trained.Unfinished, "out": f.out,
	}, func(w io.Writer) {
		if trained.Unfinished {
			fmt.Fprintf(w, "Interrupted%s. ", f.howToResume())
		}
		fmt.Fprintf(w, "Saved %s: %s on %s, %d steps in %.2f s.\n", f.out, trained.Agent, task.Title(), trained.Steps, seconds)
	})
}
