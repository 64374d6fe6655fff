package gymtest_test

import (
	"fmt"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/gymtest"
)

func ExampleLaneOf() {
	out := &gym.Result{Observation: []float32{4, 2}, Reward: []float64{0, -1}, Terminated: []bool{false, true}, Truncated: make([]bool, 2)}
	lane := gymtest.LaneOf(out, 1)
	fmt.Println(lane.Observation, lane.Reward, lane.Terminated)
	// Output: [2] -1 true
}
