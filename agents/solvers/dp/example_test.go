package dp_test

import (
	"context"
	"fmt"

	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/envs"
)

func Example() {
	task, _ := envs.Catalog().Task("ChainInterval-v0", nil)
	solution, _ := dp.Solve(context.Background(), task, dp.Defaults())
	fmt.Printf("%.2f, looking after %d ticks\n", solution.StartValue, solution.States()[0].Interval)
	// Output: -4.98, looking after 11 ticks
}
