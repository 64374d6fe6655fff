package gym_test

import (
	"fmt"

	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
)

func Example() {
	task, _ := envs.Catalog().Task("Chain-v0", gym.Options{"sensing": "skip", "cost": 1})
	env, _ := task.New(gym.Batch{Lanes: 2})
	out := gym.NewResult(env.Spec())
	_ = env.Reset(gym.Seeded(0), out)
	_ = env.Step([]float32{0, 1, 0, 0}, out) // Lane 0 looks, and lane 1 misses.
	fmt.Println(out.Reward)
	// Output: [-1 0]
}
