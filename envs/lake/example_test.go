package lake_test

import (
	"fmt"

	"github.com/peekgym/peekgym/envs/lake"
	"github.com/peekgym/peekgym/gym/tabular"
)

func Example() {
	dynamics, _ := lake.New().Build()
	fmt.Println(tabular.Of(dynamics).Outcomes(15, 0))
	// Output: [{1 0 15 true}]
}
