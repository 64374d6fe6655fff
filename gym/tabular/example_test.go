package tabular_test

import (
	"fmt"

	"github.com/peekgym/peekgym/gym/tabular"
)

func Example() {
	header := tabular.Header{States: []string{"playing", "won"}, Actions: []string{"toss"}, Starts: []float64{1, 0}, Idle: tabular.NoIdle}
	model := tabular.New(header, func(state, _ int) []tabular.Outcome {
		if state == 1 {
			return tabular.Absorb(state)
		}
		return []tabular.Outcome{{Probability: 0.5}, {Probability: 0.5, Next: 1, Reward: 3, Ends: true}}
	})
	fmt.Println(model.Reward(0, 0), model.Terminal(1))
	// Output: 1.5 true
}
