package gym_test

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
)

func stepsSafely(t *testing.T, env gym.Env, out *gym.Result) {
	actions := make([]float32, env.Spec().Lanes*env.Spec().Action.Width())
	for seed := range 3 {
		env.Spec().Action.Sample(actions, new(gym.Stream(seed)))
		if err := env.Step(actions, out); err != nil {
			require.Equal(t, gym.NeedsReset, gym.AsError(err, "").Code)
		}
		require.False(t, math.IsNaN(out.Reward[0]) || math.IsInf(out.Reward[0], 0))
	}
}

func FuzzOptions(f *testing.F) {
	add := func(id, text string) {
		var options wire.Options
		require.NoError(f, json.Unmarshal([]byte(text), &options))
		_, err := catalog.Task(id, options)
		require.NoError(f, err, "a seed that cannot be built tests nothing")
		f.Add(uint8(slices.IndexFunc(catalog.Entries, func(e gym.Entry) bool { return e.ID == id })), text)
	}
	for _, entry := range catalog.Entries {
		plan := gym.Options{"sensing": "plan", "cost": 0.5, "discount": 0.9, "max_interval": 3, "max_ticks": 2, "pricing": "bonus"}
		text, err := json.Marshal(gym.Merge(entry.Example, plan))
		require.NoError(f, err)
		add(entry.ID, string(text))
	}
	add("Pendulum-v1", `{"g":1,"gust":2}`)
	add("CartPole-v1", `{"sensing":"select","sensors":{"angle":1,"cart":{"cost":2,"fields":["speed"]}},"delay":2,"loss":0.5,"max_looks":3}`)
	add("Chain-v0", `{"length":3,"p_up":1,"p_down":0}`)
	add("FrozenLake-v1", `{"desc":"SG/HF","reward_schedule":[1,2,3]}`)
	small := catalog
	small.Reserve = func(size int) error {
		if size > 10<<20 {
			return errors.New("too large to fuzz")
		}
		return nil
	}
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		var options wire.Options
		if json.Unmarshal([]byte(text), &options) != nil {
			return
		}
		task, err := small.Task(catalog.Entries[int(which)%len(catalog.Entries)].ID, options)
		if err != nil {
			return
		}
		again, err := catalog.Task(task.ID, task.Options())
		require.NoError(t, err)
		require.Equal(t, task.Spec(gym.Batch{}), again.Spec(gym.Batch{}))
		env, _ := task.New(gym.Batch{})
		out := gym.NewResult(env.Spec())
		require.NoError(t, env.Reset(gym.Seeded(0), out))
		stepsSafely(t, env, out)
	})
}

// The checksum is made to fit, or nothing would get past it.
func FuzzSnapshots(f *testing.F) {
	var tasks []*gym.Task
	for i, id := range []string{"ChainInterval-v0", "PendulumGust-v0"} {
		task, err := catalog.Task(id, gym.Options{"delay": 2 * i, "loss": 0.5, "max_looks": 2})
		require.NoError(f, err)
		env, _ := task.New(gym.Batch{Lanes: 2})
		require.NoError(f, env.Reset(gym.Seeded(0), gym.NewResult(env.Spec())))
		snapshot, _ := env.Snapshot()
		f.Add(uint8(i), snapshot)
		tasks = append(tasks, task)
	}
	f.Fuzz(func(t *testing.T, which uint8, snapshot []byte) {
		env, _ := tasks[which%2].New(gym.Batch{Lanes: 2})
		if out := gym.NewResult(env.Spec()); env.Restore(resealed(snapshot), out) == nil {
			stepsSafely(t, env, out)
		}
	})
}
