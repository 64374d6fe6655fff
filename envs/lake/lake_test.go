package lake_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

func TestNoMapIsNotTheDefaultMap(t *testing.T) {
	for _, c := range []struct {
		options gym.Options
		cause   string
	}{
		{gym.Options{"map_name": nil, "desc": nil}, "pass desc"},
		{gym.Options{"map_name": json.RawMessage("null")}, "pass desc"},
		{gym.Options{"desc": []string{}}, "desc has no start"},
	} {
		_, err := envs.Catalog().Task("FrozenLake-v1", c.options)
		require.ErrorContains(t, err, c.cause)
	}
}

func TestEitherOfDescAndMapNameMayBeNull(t *testing.T) {
	for cells, options := range map[int]gym.Options{
		2:  {"map_name": nil, "desc": []string{"SG"}},
		16: {"desc": nil},
		64: {"map_name": "8x8", "desc": nil},
	} {
		task, err := envs.Catalog().Task("FrozenLake-v1", options)
		require.NoError(t, err)
		again, err := envs.Catalog().Task(task.ID, task.Options())
		require.NoError(t, err)
		require.Len(t, tabular.Of(again.Dynamics).States, cells)
	}
}
