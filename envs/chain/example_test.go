package chain_test

import (
	"fmt"

	"github.com/peekgym/peekgym/envs/chain"
	"github.com/peekgym/peekgym/gym/tabular"
)

func Example() {
	dynamics, _ := chain.New().Build()
	fmt.Println(tabular.Of(dynamics).Outcomes(4, 0))
	// Output: [{1 -2 4 false}]
}
