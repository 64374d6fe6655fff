package agents

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/metrics"
	"strings"
	"sync/atomic"
	"time"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/atomicfile"
	"github.com/peekgym/peekgym/internal/checkpoint"
	"github.com/peekgym/peekgym/internal/settings"
)

// UsualCheckpointPeriod leaves half a minute for the writing, before a minute's work is at stake.
const UsualCheckpointPeriod = 30 * time.Second

// Checkpoint says where a run is saved as it goes, and when it is interrupted.
type Checkpoint struct {
	Path string
	// Resume carries on from the file, if there is one. Without it, finding one is an error.
	Resume bool
	// Period is the time from one to the next; 0 is UsualCheckpointPeriod.
	Period time.Duration
	// Parts are the caller's own variables, to be kept as [Run.Keep] keeps the trainer's.
	Parts []any
	// Warn, if set, is told when one could not be written. The run goes on.
	Warn func(error)

	// safeAt is when the run began, or took its latest checkpoint.
	safeAt atomic.Pointer[time.Time]
}

const (
	// checkpointGrace is how long after an interrupt a checkpoint is given up, to leave time for the policy.
	checkpointGrace = 1350 * time.Millisecond
	// mostLost is the most work that is given up in order to stop in time.
	mostLost = 2 * UsualCheckpointPeriod
)

// ErrNoTime is the cause of a [Checkpoint.Deadline].
var ErrNoTime = errors.New("it would take too long after an interrupt")

// Deadline returns a context that ends some time after ctx does, unless stopping then would lose over a minute's work.
// The grace is cut short in a process that is large, and so slow to end.
func (c *Checkpoint) Deadline(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	deadline, end := context.WithCancelCause(context.WithoutCancel(ctx))
	expire := func() {
		if safeAt := c.safeAt.Load(); safeAt == nil || time.Since(*safeAt) <= mostLost {
			end(ErrNoTime)
		}
	}
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(max(grace-extraTimeToExit(), grace/2), expire) })
	return deadline, func() {
		stop()
		end(nil)
	}
}

// extraTimeToExit is about how long the system takes to free this process's memory, beyond its first 2 GiB.
func extraTimeToExit() time.Duration {
	const perGiB = 100 * time.Millisecond
	mapped := []metrics.Sample{{Name: "/memory/classes/total:bytes"}}
	metrics.Read(mapped)
	return perGiB * time.Duration(max(mapped[0].Value.Uint64()>>30, 2)-2)
}

// Exists reports whether there is a run to carry on.
func (c *Checkpoint) Exists() bool {
	_, err := os.Stat(c.Path)
	return err == nil
}

// Remove is for the caller, once the run's result is safe.
func (c *Checkpoint) Remove() error {
	if !c.Exists() {
		return nil
	}
	return os.Remove(c.Path)
}

// ErrCheckpointExists is the error of a run that would replace another's checkpoint.
var ErrCheckpointExists = errors.New("an unfinished run has left a checkpoint")

// identity is all that decides a run's course.
type identity struct {
	Agent    string            `json:"agent"`
	Revision string            `json:"revision"`
	Settings gym.Options       `json:"settings"`
	Task     string            `json:"task"`
	Options  gym.StoredOptions `json:"options"`
	Seed     uint64            `json:"seed"`
}

func (saved identity) check(task *gym.Task, now identity) error {
	switch {
	case saved.Task != now.Task:
		return fmt.Errorf("its task is %.60q, not %s", saved.Task, now.Task)
	case saved.Agent != now.Agent:
		return fmt.Errorf("its agent is %.60q, not %s", saved.Agent, now.Agent)
	case saved.Revision != now.Revision:
		return fmt.Errorf("%s learnt differently in the release that wrote it", now.Agent)
	case saved.Seed != now.Seed:
		return fmt.Errorf("its seed is %d, not %d", saved.Seed, now.Seed)
	}
	if names := task.Differences(saved.Options); len(names) > 0 {
		return fmt.Errorf("its task has another %s", strings.Join(names, " and "))
	}
	unset := settings.Omissions(new(Periodic))
	if names := gym.Differences(gym.Merge(unset, saved.Settings), gym.Merge(unset, now.Settings)); len(names) > 0 {
		return fmt.Errorf("it has another setting of %s", strings.Join(names, " and "))
	}
	return nil
}

// keeper writes one run's checkpoints.
type keeper struct {
	*Checkpoint
	identity identity
	// earlier is the checkpoint to carry on from, or nil.
	earlier *checkpoint.File

	env      gym.Env
	snapshot []byte
	parts    []any
	// A timer sets due, since reading the clock would cost as much as a tabular step.
	timer *time.Timer
	due   atomic.Bool
	// stopped is true once an interrupt has been answered.
	stopped bool
	// deadline ends when a checkpoint is to be given up.
	deadline context.Context
}

func (c *Checkpoint) open(deadline context.Context, task *gym.Task, now identity) (*keeper, error) {
	c.safeAt.Store(new(time.Now()))
	k := &keeper{Checkpoint: c, identity: now, deadline: deadline}
	if !c.Exists() {
		return k, nil
	}
	if !c.Resume {
		return nil, fmt.Errorf("%w, %s", ErrCheckpointExists, c.Path)
	}
	var saved identity
	file, err := checkpoint.Open(c.Path, &saved)
	if err != nil {
		return nil, c.cannotResume(err)
	}
	if err := saved.check(task, now); err != nil {
		_ = file.Close()
		return nil, c.cannotResume(err)
	}
	k.earlier = file
	return k, nil
}

func (c *Checkpoint) cannotResume(cause error) error {
	return fmt.Errorf("cannot resume from %s: %w; delete it to start again", c.Path, cause)
}

func (k *keeper) close() {
	if k.earlier != nil {
		_ = k.earlier.Close()
	}
	if k.timer != nil {
		k.timer.Stop()
	}
}

// Keep names what a learner's checkpoints hold, beside the run's progress and stream: its lanes, and pointers to
// its variables. Each is a number, a struct or array of numbers, or a slice of those or of such slices.
// If the run is resumed, Keep sets them all.
//
// A learner calls it once, and then [Run.Proceed] as it goes. One that does not has no checkpoints.
func (r *Run) Keep(ctx context.Context, x *Experience, parts ...any) error {
	k := r.keeper
	if k == nil {
		return nil
	}
	k.env = x.env
	k.parts = append([]any{&r.Progress, &r.Random, &k.snapshot}, k.Parts...)
	k.parts = append(k.parts, parts...)
	if k.earlier != nil {
		if err := k.restore(x.out); err != nil {
			return err
		}
	}
	if err := k.checkRoom(ctx, r.Task); err != nil {
		return err
	}
	k.schedule()
	return nil
}

func (k *keeper) restore(out *gym.Result) error {
	// Windows cannot replace a file that is open.
	defer k.earlier.Close()
	if err := k.earlier.Read(k.parts); err != nil {
		return k.cannotResume(err)
	}
	return k.env.Restore(k.snapshot, out)
}

// checkRoom tries what saving takes. One checkpoint lies beside the next, or beside the policy, which is smaller.
func (k *keeper) checkRoom(ctx context.Context, task *gym.Task) (err error) {
	if k.snapshot, err = k.env.Snapshot(); err != nil {
		return err
	}
	size := checkpoint.Size(k.parts) + TaskRoom(task)
	if k.earlier != nil {
		return atomicfile.CheckRoom(ctx, k.Path, size)
	}
	return atomicfile.CheckRoom(ctx, k.Path, size, size)
}

func (k *keeper) schedule() {
	k.due.Store(false)
	k.timer = time.AfterFunc(cmp.Or(k.Period, UsualCheckpointPeriod), func() { k.due.Store(true) })
}

// Due reports whether [Run.Proceed] has anything to do. A learner's other goroutines may ask, to know when to pause.
func (r *Run) Due(ctx context.Context) bool {
	return ctx.Err() != nil || r.keeper != nil && r.keeper.due.Load()
}

// Proceed reports whether to go on learning. It first writes a checkpoint, if it is time for one or ctx has ended.
// A learner calls it several times a second, at points from which what it keeps is enough to carry on.
func (r *Run) Proceed(ctx context.Context) bool {
	if !r.Due(ctx) {
		return true
	}
	k := r.keeper
	if k == nil || k.env == nil || k.stopped {
		return ctx.Err() == nil
	}
	k.timer.Stop()
	if err := k.save(); err != nil && k.Warn != nil {
		k.Warn(fmt.Errorf("no checkpoint was written: %w", err))
	}
	k.schedule()
	// This checkpoint also answers an interrupt that came while it was written.
	k.stopped = ctx.Err() != nil
	return !k.stopped
}

func (k *keeper) save() (err error) {
	if k.snapshot, err = k.env.Snapshot(); err != nil {
		return err
	}
	taken := time.Now()
	if err := checkpoint.Write(k.deadline, k.Path, k.identity, k.parts); err != nil {
		return err
	}
	k.safeAt.Store(&taken)
	return nil
}
