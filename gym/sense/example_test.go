package sense_test

import (
	"fmt"

	"github.com/peekgym/peekgym/envs/chain"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/sense"
)

func Example() {
	catalog := gym.Catalog{Sensings: sense.All(), Entries: []gym.Entry{{ID: "Chain", Config: chain.New}}}
	task, _ := catalog.Task("Chain", gym.Options{"sensing": "interval"})
	fmt.Println(task.Sight.Action)
	// Output: MultiDiscrete(control in 0..1, ticks in 0..31)
}
