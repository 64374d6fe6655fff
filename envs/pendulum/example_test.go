package pendulum_test

import (
	"fmt"

	"github.com/peekgym/peekgym/envs/pendulum"
)

func Example() {
	dynamics, _ := pendulum.V1().Build()
	fmt.Println(dynamics.Describe().Control)
	// Output: Box(torque in [-2, 2])
}
