package optimal_test

import (
	"context"
	"fmt"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/solvers/optimal"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
)

func Example() {
	task, _ := envs.Catalog().Task("MeasuringValue-v0", gym.Options{"sensing": "skip", "cost": 0.05})
	source := agents.Local(task)
	trained, _ := optimal.Agent.Train(context.Background(), agents.Run{Source: source}, nil)
	policy, _ := agents.Roster{optimal.Agent}.Policy(trained, task)
	episodes, _ := agents.Evaluate(context.Background(), source, policy, 100, 0)
	fmt.Println(episodes.Scores().TaskReturn)
	// Output: 1.000
}
