package replay_test

import (
	"context"
	"fmt"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/learners/replay"
	"github.com/peekgym/peekgym/envs"
)

func Example() {
	task, _ := envs.Catalog().Task("Pendulum-v1", nil)
	source := agents.Local(task)
	trained, _ := replay.SAC.Train(context.Background(), agents.Run{Source: source}, nil)
	policy, _ := agents.Roster{replay.SAC}.Policy(trained, task)
	episodes, _ := agents.Evaluate(context.Background(), source, policy, 100, 0)
	fmt.Println("swings up:", episodes.Scores().Return.Mean > -175)
	// Output: swings up: true
}
