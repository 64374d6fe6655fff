package modelfile_test

import (
	"fmt"

	"github.com/peekgym/peekgym/envs/modelfile"
	"github.com/peekgym/peekgym/gym/tabular"
)

func Example() {
	config := modelfile.Config{Model: &modelfile.File{Content: []byte(modelfile.Example)}}
	dynamics, _ := config.Build()
	fmt.Println(tabular.Of(dynamics).Actions)
	// Output: [wait mend]
}
