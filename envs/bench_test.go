package envs_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
)

// BenchmarkStep times the engine alone.
func BenchmarkStep(b *testing.B) {
	catalog := envs.Catalog()
	for _, entry := range catalog.Entries {
		for _, batch := range []gym.Batch{{Lanes: 1}, {Lanes: 5000}, {Lanes: 200000, Threads: 1}, {Lanes: 200000, Threads: 2}} {
			lanes := batch.Lanes
			b.Run(fmt.Sprintf("%s/%d/threads=%d", entry.ID, lanes, max(batch.Threads, 1)), func(b *testing.B) {
				task, err := catalog.Task(entry.ID, entry.Example)
				require.NoError(b, err)
				env, err := task.New(batch)
				require.NoError(b, err)
				out, actions := gym.NewResult(env.Spec()), make([]float32, lanes*env.Spec().Action.Width())
				env.Spec().Action.Sample(actions, new(gym.Stream(1)))
				require.NoError(b, env.Reset(gym.Seeded(0), out))
				for b.Loop() {
					if err := env.Step(actions, out); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*lanes), "ns/lane")
			})
		}
	}
}
