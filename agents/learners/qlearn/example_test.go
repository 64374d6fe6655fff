package qlearn_test

import (
	"context"
	"fmt"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/learners/qlearn"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
)

func Example() {
	task, _ := envs.Catalog().Task("ChainInterval-v0", nil)
	source := agents.Local(task)
	trained, _ := qlearn.Gaussian.Train(context.Background(), agents.Run{Source: source}, gym.Options{"steps": 100_000})
	policy, _ := agents.Roster{qlearn.Gaussian}.Policy(trained, task)
	episodes, _ := agents.Evaluate(context.Background(), source, policy, 100, 0)
	fmt.Println("fewer than 40 looks:", episodes.Scores().Looks.Mean < 40)
	// Output: fewer than 40 looks: true
}
