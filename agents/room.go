package agents

import (
	"encoding/json"
	"fmt"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
	"github.com/peekgym/peekgym/internal/footprint"
	"github.com/peekgym/peekgym/internal/memory"
)

// Footprinter is for a trainer that can tell, before it builds anything, how much memory a run takes.
type Footprinter interface {
	// Footprint estimates the bytes of its own variables, and the number of values in its policy.
	Footprint(task *gym.Task) (bytes, policyValues int)
}

// Footprint estimates the bytes that training and then saving take. It is 0 for a trainer that does not say.
func Footprint(trainer Trainer, task *gym.Task) int {
	sized, ok := trainer.(Footprinter)
	if !ok {
		return 0
	}
	// A policy is held as tensors and as a file, and is then read back and built.
	const copies = 4
	bytes, policyValues := sized.Footprint(task)
	bytes += copies * 4 * policyValues
	// The rest is small things, and the allocator's rounding.
	return bytes + bytes/16
}

// StartFootprint estimates the bytes of what [Run.Start] opens: the lanes, a step's result and a snapshot.
func StartFootprint(task *gym.Task, lanes int) int {
	if clock := task.Clock(); clock != nil {
		// The view holds its own observations and snapshots beside the task's.
		return 2 * StartFootprint(clock.Task, lanes)
	}
	return task.Footprint(trainingBatch(lanes), func(engine *gym.Engine) any {
		// The last checkpoint's snapshot is held while the next is made.
		first, _ := engine.Snapshot()
		second, _ := engine.Snapshot()
		return []any{engine, gym.NewResult(engine.Spec()), first, second}
	})
}

// RunsThatFit returns how many runs of a trainer there is memory for at once, or an error if there is not for one.
func RunsThatFit(trainer Trainer, task *gym.Task) (int, error) {
	needed, room := Footprint(trainer, task), memory.Room()
	if needed > room.Bytes {
		return 0, fmt.Errorf("training would take about %d MiB of memory, and %s leaves %d MiB; choose smaller settings",
			needed>>20, room.Cause, room.Bytes>>20)
	}
	return max(1, room.Bytes/max(1, needed)), nil
}

// HeaderRoom estimates the bytes with which a file describes its task and its agent.
func HeaderRoom(task *gym.Task) int {
	const settings = 4096
	text, _ := json.Marshal([]any{task.Options(), FitOf(task)})
	// A policy's file holds that as a string, whose quotes are escaped.
	return settings + 2*len(text)
}

// TaskRoom estimates the bytes of a file that come from the task: its header, and any model that the agent learns or copies.
func TaskRoom(task *gym.Task) int {
	size := HeaderRoom(task)
	if tabular.Whole(task.Dynamics) != nil {
		size += footprint.Of(task.Dynamics)
	}
	return size
}
