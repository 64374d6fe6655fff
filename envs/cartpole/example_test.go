package cartpole_test

import (
	"fmt"

	"github.com/peekgym/peekgym/envs/cartpole"
)

func Example() {
	dynamics, _ := cartpole.New().Build()
	fmt.Println(dynamics.Describe().Control)
	// Output: Discrete(push in 0..1)
}
