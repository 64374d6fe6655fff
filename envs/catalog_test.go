package envs_test

import (
	"fmt"
	"hash/crc32"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/clients/go/servertest"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/gymtest"
	"github.com/peekgym/peekgym/internal/vec"
)

func TestEveryTaskConforms(t *testing.T) {
	for _, entry := range envs.Catalog().Entries {
		t.Run(entry.ID, func(t *testing.T) {
			t.Parallel()
			gymtest.Task(t, envs.Catalog(), entry.ID)
			servertest.Task(t, envs.Catalog(), entry.ID)
		})
	}
}

func TestAStepAllocatesNothing(t *testing.T) {
	for _, entry := range envs.Catalog().Entries {
		for _, variant := range gymtest.Variants(t, envs.Catalog(), entry.ID) {
			for _, mode := range []gym.Autoreset{gym.NextStep, gym.SameStep} {
				env, err := variant.Make(gym.Batch{Lanes: 300, Autoreset: mode})
				require.NoError(t, err)
				out, actions := gym.NewResult(env.Spec()), make([]float32, 300*env.Spec().Action.Width())
				require.NoError(t, env.Reset(gym.Seeded(0), out))
				// Each run holds a whole episode, since the count is rounded down.
				allocations := testing.AllocsPerRun(3, func() {
					for range 10 {
						err = env.Step(actions, out)
					}
				})
				require.Zero(t, allocations, "%s under %s", entry.ID, variant.Name)
				require.NoError(t, err)
			}
		}
	}
}

// The sums pin every bit of a run, so that a change of platform, kernel or code cannot move a seeded result unseen.
func TestSeededRunsNeverChange(t *testing.T) {
	sums := map[string]uint32{}
	for _, id := range []string{"PendulumNoise-v0", "PendulumGust-v0", "ChainInterval-v0"} {
		task, err := envs.Catalog().Task(id, nil)
		require.NoError(t, err)
		env, err := task.New(gym.Batch{Lanes: 29})
		require.NoError(t, err)
		out, actions, random := gym.NewResult(env.Spec()), make([]float32, 29*2), gym.Stream(1)
		require.NoError(t, env.Reset(gym.Seeded(0), out))
		for range 250 {
			env.Spec().Action.Sample(actions, &random)
			require.NoError(t, env.Step(actions, out))
			sums[id] = crc32.Update(sums[id], crc32.IEEETable, slices.Concat(vec.Bytes(out.Reward), vec.Bytes(out.Observation)))
		}
	}
	require.Equal(t, map[string]uint32{"ChainInterval-v0": 0x22bba616, "PendulumGust-v0": 0x665f77e5, "PendulumNoise-v0": 0x5fb8bd1}, sums)
}

func ExampleCatalog() {
	task, _ := envs.Catalog().Task("PendulumSkip-v0", gym.Options{"cost": 0.2})
	env, _ := task.New(gym.Batch{Lanes: 2})
	out := gym.NewResult(env.Spec())
	_ = env.Reset(gym.Seeded(0), out)
	_ = env.Step([]float32{0, 1, 0, -1}, out) // No torque. Lane 0 looks, and lane 1 does not.
	fmt.Println(out.Looked, out.Cost)
	// Output: [true false] [0.2 0]
}
