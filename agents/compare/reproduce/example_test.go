package reproduce_test

import (
	"context"
	"fmt"

	"github.com/peekgym/peekgym/agents/compare/reproduce"
	"github.com/peekgym/peekgym/envs"
)

func Example() {
	result, _ := reproduce.Hansen(context.Background(), envs.Catalog())
	fmt.Println(result.Tables[1].Rows[1].Ours, result.Tables[1].Agrees)
	fmt.Printf("%.2f %.2f\n", result.Doubt.StartValue, result.Doubt.BestSingle.StartValue)
	// Output:
	// [11 8 5 2 11] true
	// -24.27 -27.44
}
