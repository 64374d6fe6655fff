package settings

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

type example struct {
	Rate   float64 `json:"rate" doc:"a rate" above:"0" max:"1"`
	Steps  int     `json:"steps" doc:"a count" min:"1"`
	Mode   string  `json:"mode" doc:"a choice" oneof:"fast slow"`
	Hidden []int   `json:"hidden" doc:"a list" min:"1"`
}

func TestDecodeKeepsDefaultsAndReadsCountsAsPeopleWriteThem(t *testing.T) {
	got := example{Rate: 0.5, Mode: "fast"}
	require.NoError(t, Decode("option", map[string]any{"steps": 1e6, "rate": nil, "hidden": []int{3}}, &got))
	require.Equal(t, example{0.5, 1000000, "fast", []int{3}}, got)
}

func TestDecodeNamesTheCause(t *testing.T) {
	for want, values := range map[string]map[string]any{
		`unknown option "rat"; did you mean "rate"?`: {"rat": 1},
		"rate: must be above 0, not 0":               {"rate": 0},
		"rate: must be at most 1, not 2":             {"rate": 2},
		"rate: must be a finite number, not NaN":     {"rate": math.NaN()},
		`rate: must be a finite number, not "x"`:     {"rate": "x"},
		"steps: must be a whole number, not 1.5":     {"steps": 1.5},
		`did you mean "slow"?`:                       {"mode": "slo"},
		"hidden: must be at least 1, not 0":          {"hidden": []int{4, 0}},
	} {
		require.ErrorContains(t, Decode("option", values, &example{}), want)
	}
}

func TestOnlyLikelySlipsGetAGuess(t *testing.T) {
	known := []string{"cost", "rewards", "CartPole-v1", "ChainInterval-v0", "red\x1b[31m"}
	for name, want := range map[string]string{"cots": "cost", "reward": "rewards", "cartpole": "CartPole-v1", "ChainInterval-v1": "ChainInterval-v0"} {
		require.Contains(t, Unknown("name", name, known), `did you mean "`+want+`"?`)
	}
	for _, name := range []string{"delay", "Acrobot-v1", "x"} {
		require.NotContains(t, Unknown("name", name, known), "did you mean")
	}
	require.NotContains(t, Unknown("key", "costs", []string{"transitions", "rewards"}), "did you mean")
	require.NotContains(t, Unknown("name", "red", known), "\x1b")
}
