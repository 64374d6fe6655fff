package wire_test

import (
	"fmt"

	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
)

func Example() {
	task, _ := envs.Catalog().Task("Pendulum-v1", nil)
	fmt.Println(wire.NewLayout(task.Spec(gym.Batch{Lanes: 2})).Columns[:2])
	// Output: [{observation float32 [2 3] 16 false} {reward float64 [2] 40 false}]
}
