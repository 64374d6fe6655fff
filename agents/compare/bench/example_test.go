package bench_test

import (
	"context"
	"fmt"
	"os"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/compare/bench"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
)

func Example() {
	task, _ := envs.Catalog().Task("Chain-v0", gym.Options{"cost": 1})
	folder, _ := os.MkdirTemp("", "sweep")
	defer os.RemoveAll(folder)
	sweep := bench.Sweep{Entrants: []bench.Entrant{{Agent: agents.Random}}, Sources: []agents.Source{agents.Local(task)}, Episodes: 10, Folder: folder}
	runs, _ := sweep.Run(context.Background())
	fmt.Println(bench.Tabulate(runs).Rows[0].Cost)
	// Output: 200.0
}
