package reproduce_test

import (
	"context"
	"fmt"

	"github.com/peekgym/peekgym/agents/compare/reproduce"
	"github.com/peekgym/peekgym/envs"
)

func Example() {
	tables, _ := reproduce.Hansen(context.Background(), envs.Catalog())
	fmt.Println(tables[1].Rows[1].Ours, tables[1].Agrees)
	// Output: [11 8 5 2 11] true
}
