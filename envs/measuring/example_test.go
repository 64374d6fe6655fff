package measuring_test

import (
	"fmt"

	"github.com/peekgym/peekgym/envs/measuring"
	"github.com/peekgym/peekgym/gym/tabular"
)

func Example() {
	dynamics, _ := measuring.New().Build()
	fmt.Println(tabular.Of(dynamics).Outcomes(1, 0))
	// Output: [{1 1 3 true}]
}
