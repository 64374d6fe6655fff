package cli_test

import (
	"github.com/peekgym/peekgym/cmd/cli"
	"github.com/peekgym/peekgym/envs/chain"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/sense"
)

func Example() {
	command := cli.New(gym.Catalog{Sensings: sense.All(), Entries: []gym.Entry{{ID: "Mine-v0", Doc: "My own task", Config: chain.New}}})
	command.SetArgs([]string{"envs"})
	_ = command.Execute()
	// Output: Mine-v0  My own task
}
