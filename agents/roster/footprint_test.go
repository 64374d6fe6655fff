//go:build !race

// The race detector empties pools at random, which adds to what is allocated.
package roster_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/roster"
	"github.com/peekgym/peekgym/gym"
)

// allocated counts garbage too, so it bounds the heap whenever that is collected.
func allocated() int {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.TotalAlloc)
}

func TestFootprintsBoundTheHeap(t *testing.T) {
	once := gym.Options{"steps": 1, "epochs": 1}
	for name, c := range map[string]struct {
		agent string
		lesson
	}{
		"a wide network": {"ppo", lesson{id: "Pendulum-v1", changes: gym.Merge(once, gym.Options{"hidden": []int{700, 700}, "batch": 32})}},
		"many lanes":     {"ppo", lesson{id: "Pendulum-v1", changes: gym.Merge(once, gym.Options{"hidden": []int{2}, "lanes": 5000})}},
		"a long history": {"ppo", lesson{id: "PendulumSkip-v0", changes: gym.Merge(once, gym.Options{"hidden": []int{2}, "history": 64})}},
		"a pass for all": {"trpo", lesson{id: "Pendulum-v1", changes: gym.Merge(once, gym.Options{"batch": 16384, "cg_iterations": 1})}},
		"a full buffer":  {"dqn", lesson{id: "CartPole-v1", changes: gym.Options{"steps": 100_000, "replays": 0.01, "priority": 1}}},
		"wide critics":   {"sac", lesson{id: "PendulumSkip-v0", changes: gym.Options{"steps": 1, "hidden": []int{700, 700}}}},
		"a large table":  {"qlearn", lesson{id: "ChainInterval-v0", options: gym.Options{"length": 5000}, changes: gym.Options{"steps": 1}}},
	} {
		task := build(t, c.id, c.options)
		trainer, err := find(t, c.agent).Trainer(task, c.changes)
		require.NoError(t, err)
		before := allocated()
		_, err = roster.All().Playable(train(t, c.agent, task, 0, c.changes), task)
		require.NoError(t, err)
		heap := allocated() - before
		estimate := agents.Footprint(trainer, task)
		require.LessOrEqual(t, heap, estimate, name)
		require.Less(t, estimate, heap*3/2, name)
	}
}
