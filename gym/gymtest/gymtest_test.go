package gymtest_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym/gymtest"
)

func TestVariantsLeaveOutOnlyWhatMeansNothing(t *testing.T) {
	names := map[string][]string{}
	for _, id := range []string{"Pendulum-v1", "Chain-v0"} {
		for _, variant := range gymtest.Variants(t, envs.Catalog(), id) {
			names[id] = append(names[id], variant.Name)
		}
	}
	require.Subset(t, names["Chain-v0"], []string{"full", "noise", "skip", "skip+show_age", "select+loss+delay+max_looks", "interval+loss+max_looks", "plan"})
	require.NotContains(t, names["Chain-v0"], "interval+delay")
	require.Contains(t, names["Pendulum-v1"], "noise")
}
