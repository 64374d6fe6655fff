package pg_test

import (
	"context"
	"fmt"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/learners/pg"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
)

func Example() {
	task, _ := envs.Catalog().Task("CartPole-v1", nil)
	source := agents.Local(task)
	trained, _ := pg.PPO.Train(context.Background(), agents.Run{Source: source}, gym.Options{"steps": 40_000})
	policy, _ := agents.Roster{pg.PPO}.Policy(trained, task)
	episodes, _ := agents.Evaluate(context.Background(), source, policy, 100, 0)
	fmt.Println("over 200 ticks:", episodes.Scores().Return.Mean > 200)
	// Output: over 200 ticks: true
}
