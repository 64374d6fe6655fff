package modelfile_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

const sellWhenRipe = "{only: ripe, transitions: {ripe: green}, rewards: 10}"

// orchard is a task in which selling would pay 10 in every tick, if it were always available.
func orchard(idle, sell string, options gym.Options) (*gym.Task, error) {
	model := fmt.Sprintf(`states: [green, ripe, gone]
terminal: gone
discount: 0.5
idle: %s
actions:
  sell: %s
  water: {transitions: {green: ripe}, costs: 1}
  wait: {transitions: {green: ripe}, costs: 2}
`, idle, sell)
	return envs.Catalog().Task("Tabular-v0", gym.Merge(options, gym.Options{"model": model}))
}

func TestEveryWayToRestrictAnActionGivesOneModel(t *testing.T) {
	want, err := orchard("", sellWhenRipe, nil)
	require.NoError(t, err)
	require.Equal(t, []bool{true, false, false, false, false, false, false, false, false}, tabular.Of(want.Dynamics).Unavailable)
	for _, sell := range []string{
		"{only: [ripe, gone], transitions: [[0, 0, 0], [1, 0, 0], [0, 0, 0]], rewards: [3, 10, 0]}",
		"{only: [ripe], transitions: [[0, 1, 0], [1, 0, 0], [0, 0, 1]], rewards: {green: 0, ripe: 10}}",
		"{only: ripe, transitions: {ripe: green, green: {}}, rewards: {green: -inf, ripe: 10}}",
		"{transitions: {ripe: green, green: ripe}, rewards: [-.inf, 10, -.inf]}",
		"{transitions: [[0, 0, 0], [1, 0, 0], [0, 0, 0]], costs: [.inf, -10, -10]}",
		"{transitions: [[0, 0, 0], [1, 0, 0], [0, 0, 0]], rewards: [[-inf, -inf, -inf], [10, 0, 0], [0, 0, 0]]}",
		"{transitions: {ripe: green}, rewards: {green: {green: -inf}, ripe: 10}}",
	} {
		got, err := orchard("", sell, nil)
		require.NoError(t, err, sell)
		require.Equal(t, want.Dynamics, got.Dynamics, sell)
	}
}

func TestAnActionThatLacksOnlyTerminalStatesIsNotRestricted(t *testing.T) {
	task, err := orchard("", "{only: [green, ripe]}", gym.Options{"sensing": "skip"})
	require.NoError(t, err)
	require.Nil(t, tabular.Of(task.Dynamics).Unavailable)
}

func TestTheIdleOrTheFirstAvailableActionRunsInItsPlace(t *testing.T) {
	for idle, paid := range map[string]float64{"": -1, "wait": -2, "sell": -1} {
		task, err := orchard(idle, sellWhenRipe, nil)
		require.NoError(t, err)
		env, err := task.New(gym.Batch{Lanes: 1})
		require.NoError(t, err)
		out := gym.NewResult(env.Spec())
		require.NoError(t, env.Reset(gym.Seeded(0), out))
		for _, want := range []float64{paid, 10, paid} {
			require.NoError(t, env.Step([]float32{0}, out))
			require.EqualValues(t, want, out.Reward[0], "idle: %s", idle)
		}
	}
}

func TestARestrictedModelIsSolved(t *testing.T) {
	for _, sensing := range []string{"full", "interval"} {
		task, err := orchard("wait", sellWhenRipe, gym.Options{"sensing": sensing, "cost": 0})
		require.NoError(t, err)
		solution, err := dp.Solve(t.Context(), task, dp.Defaults())
		require.NoError(t, err)
		// Water, sell, and begin again.
		require.InDelta(t, (-1+0.5*10)/(1-0.25), solution.StartValue, 1e-9)
		require.Equal(t, []any{"water"}, solution.States()[0].Actions)
		require.Equal(t, []any{"sell"}, solution.States()[1].Actions)
	}
}

func TestABlindAgentMayNotChooseARestrictedAction(t *testing.T) {
	for _, c := range []struct {
		idle    string
		options gym.Options
	}{
		{"wait", gym.Options{"sensing": "skip"}},
		{"wait", gym.Options{"sensing": "plan"}},
		{"wait", gym.Options{"loss": 0.1}},
		{"", gym.Options{"sensing": "interval"}},
		{"sell", gym.Options{"sensing": "interval"}},
	} {
		_, err := orchard(c.idle, sellWhenRipe, c.options)
		require.ErrorContains(t, err, "available only in some states", c)
	}
}

func TestWhatContradictsOnlyIsRefused(t *testing.T) {
	for sell, cause := range map[string]string{
		"{only: ripe, transitions: {green: ripe}}":   `line 6: action "sell": state "green": it is not listed in only`,
		"{only: ripe, costs: {green: 1}}":            `action "sell": the cost of state "green": the state is not listed in only`,
		"{only: ripe, rewards: {green: {green: 1}}}": `the reward of state "green": to "green": the state is not listed in only`,
		"{only: rype}":         `action "sell": only: unknown state "rype"`,
		"{only: [ripe, ripe]}": `only: state "ripe" is listed twice`,
		"{only: {ripe: 1}}":    "only: expected the name of a state",
	} {
		_, err := orchard("", sell, nil)
		require.ErrorContains(t, err, cause, sell)
	}
	_, err := envs.Catalog().Task("Tabular-v0", gym.Options{"model": "{states: [a, b], actions: {x: {only: a}, y: {rewards: -inf}}}"})
	require.ErrorContains(t, err, `no action is available in state "b"`)
}
