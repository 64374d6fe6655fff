package agents_test

import (
	"context"
	"fmt"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
)

func Example() {
	task, _ := envs.Catalog().Task("ChainInterval-v0", gym.Options{"max_interval": 1})
	source := agents.Local(task)
	trained, _ := agents.Random.Train(context.Background(), agents.Run{Source: source}, nil)
	policy, _ := agents.Roster{agents.Random}.Policy(trained, task)
	episodes, _ := agents.Evaluate(context.Background(), source, policy, 100, 0)
	fmt.Println(episodes.Scores().Looks)
	// Output: 200.0
}
