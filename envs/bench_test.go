package envs_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
)

// BenchmarkStep times the engine alone. Compare cores with -cpu 1,2.
func BenchmarkStep(b *testing.B) {
	catalog := envs.Catalog()
	for _, entry := range catalog.Entries {
		for _, lanes := range []int{1, 4096, 65536} {
			b.Run(fmt.Sprintf("%s/%d", entry.ID, lanes), func(b *testing.B) {
				task, err := catalog.Task(entry.ID, entry.Example)
				require.NoError(b, err)
				env, err := task.New(gym.Batch{Lanes: lanes})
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
