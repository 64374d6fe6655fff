package roster_test

import (
	"fmt"

	"github.com/peekgym/peekgym/agents/roster"
	"github.com/peekgym/peekgym/envs"
)

func Example() {
	task, _ := envs.Catalog().Task("ChainInterval-v0", nil)
	agent, _ := roster.All().Find("amrl-q")
	_, err := agent.Trainer(task, nil)
	fmt.Println(err)
	// Output: agent amrl-q cannot play ChainInterval-v0: it needs sensing=skip, not interval
}
