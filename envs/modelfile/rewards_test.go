package modelfile

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/gym/tabular"
)

// walk is a model whose one action has the given keys beside its transitions.
func walk(keys string) []byte {
	return []byte(`states: [a, b, end]
terminal: {end: 100}
actions:
  rest:
  walk:
    transitions: {a: {a: 0.5, b: 0.5}, b: {a: 0.25, end: 0.75}}
    ` + keys)
}

func parsed(t *testing.T, text []byte) *tabular.Model {
	model, err := Parse(text, unbounded)
	require.NoError(t, err, "%s", text)
	return model
}

func TestCostsAreRewardsWithTheSignTurned(t *testing.T) {
	for costs, rewards := range map[string]string{
		"2": "-2", "0": "0", "[1/4, -3, 0]": "[-0.25, 3, 0]", "{b: 5}": "{b: -5}", "{a: {a: 0, b: 2}}": "{a: {b: -2}}",
		"{a: .inf}": "{a: -.inf}", "{a: +inf}": "{a: -inf}", "{a: Infinity}": "{a: -Infinity}",
	} {
		model := parsed(t, walk("costs: "+costs))
		require.Equal(t, parsed(t, walk("rewards: "+rewards)), model, costs)
		for _, o := range model.Outcomes(0, 1) {
			require.False(t, o.Reward == 0 && math.Signbit(o.Reward), costs)
		}
	}
}

func TestEachTransitionPaysItsOwnReward(t *testing.T) {
	for _, rewards := range []string{
		"{a: {b: 4}, b: 7}", "{a: [0, 4, 9], b: {end: 7, a: 7, b: 0}}", "[{b: 4}, 7, 0]",
		"[[0, 4, -inf], [7, 9, 7], [9, 9, 0]]", "[[0, 4, 7], [7, 4, 7], [0, 4, 7]]",
	} {
		model := parsed(t, walk("rewards: "+rewards))
		require.Nil(t, model.Unavailable)
		require.Equal(t, []tabular.Outcome{{Probability: 0.5, Next: 0}, {Probability: 0.5, Next: 1, Reward: 4}}, model.Outcomes(0, 1), rewards)
		require.Equal(t, []tabular.Outcome{
			{Probability: 0.25, Next: 0, Reward: 7}, {Probability: 0.75, Next: 2, Reward: 107, Ends: true},
		}, model.Outcomes(1, 1), rewards)
		require.True(t, model.Terminal(2))
	}
	staying := parsed(t, []byte("{states: 2, actions: {go: {rewards: [[1, 2], [3, 4]]}}}"))
	require.Equal(t, []tabular.Outcome{{Probability: 1, Next: 1, Reward: 4}}, staying.Outcomes(1, 0))
}

func TestRewardsThatCannotBeMeantAreRefused(t *testing.T) {
	for keys, cause := range map[string]string{
		"costs: 1\n    rewards: 1":  `line 7: action "walk": it has both rewards and costs`,
		"costs: -inf":               `costs: a number must be finite`,
		"costs: {a: x}":             `the cost of state "a": expected a number`,
		"costs: {end: 5}":           "its cost would never be paid. To pay it on entering, write terminal: {end: -5}",
		"rewards: {a: {end: 1}}":    `line 7: action "walk": the reward of state "a": to "end": that transition has a chance of 0`,
		"rewards: {a: {end: -inf}}": "chance of 0",
		"rewards: {a: {c: 1}}":      `the reward of state "a": unknown state "c"`,
		"rewards: {a: [1, 2]}":      `the reward of state "a": the list has 2 items`,
		"rewards: {a: {b: [1]}}":    `to "b": expected a number`,
		"rewards: {end: {end: 1}}":  `the reward of state "end": to "end": the state is terminal`,
		"rewards: [0, 0, [0,0,1]]":  "the state is terminal",
	} {
		_, err := Parse(walk(keys), unbounded)
		require.ErrorContains(t, err, cause, keys)
	}
}
