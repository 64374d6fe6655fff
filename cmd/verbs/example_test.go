package verbs_test

import (
	"context"
	"fmt"

	"github.com/peekgym/peekgym/cmd/verbs"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
)

func Example() {
	task, _ := envs.Catalog().Task("Chain-v0", gym.Options{"length": 2})
	reply, _ := verbs.All()["tables"].Run(context.Background(), task, nil)
	fmt.Println(reply.(map[string]any)["actions"])
	// Output: [null restart]
}
