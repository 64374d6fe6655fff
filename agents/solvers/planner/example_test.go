//go:build !race

package planner_test

import (
	"context"
	"fmt"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/solvers/planner"
	"github.com/peekgym/peekgym/envs"
)

func Example() {
	task, _ := envs.Catalog().Task("PendulumSkip-v0", nil)
	source := agents.Local(task)
	trained, _ := planner.Agent.Train(context.Background(), agents.Run{Source: source}, nil)
	policy, _ := agents.Roster{planner.Agent}.Policy(trained, task)
	episodes, _ := agents.Evaluate(context.Background(), source, policy, 100, 0)
	fmt.Println("at most 5 looks:", episodes.Scores().Looks.Mean <= 5)
	// Output: at most 5 looks: true
}
