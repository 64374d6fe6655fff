package modelfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/gym/tabular"
)

const awkward = `states: [null, no, 1]
start: no
idle: null
terminal: 1
actions:
  yes: &thirds
    transitions:
      null: [0.333, 0.333, 0.333]
    rewards: {no: 1/4}
  null:
    <<: *thirds
    transitions: {no: null}
`

func TestNamesAndRowsAsPeopleTypeThem(t *testing.T) {
	model, err := Parse([]byte(awkward), unbounded)
	require.NoError(t, err)
	require.Equal(t, tabular.Header{
		States: []string{"null", "no", "1"}, Actions: []string{"yes", "null"}, Starts: []float64{0, 1, 0}, Idle: 1, Discount: 1, MaxTicks: 200,
	}, model.Header)
	for next, o := range model.Outcomes(0, 0) {
		require.InDelta(t, 1.0/3, o.Probability, 1e-15)
		require.Equal(t, next == 2, o.Ends)
	}
	require.Equal(t, []tabular.Outcome{{Probability: 1, Next: 1, Reward: 0.25}}, model.Outcomes(1, 0), "a state left out stays")
	require.Equal(t, []tabular.Outcome{{Probability: 1, Next: 0, Reward: 0.25}}, model.Outcomes(1, 1))
	require.True(t, model.Terminal(2))

	for _, saved := range []string{"\ufeff" + awkward, strings.ReplaceAll(awkward, "\n", "\r\n"), "---\n" + awkward + "---\n"} {
		same, err := Parse([]byte(saved), unbounded)
		require.NoError(t, err)
		require.Equal(t, model, same)
	}
}

func TestErrorsNameTheLineActionAndState(t *testing.T) {
	for _, c := range [][3]string{
		{"0.333, 0.333]", "0.333, 0.3]", `line 8: action "yes": state "null": the probabilities sum to 0.966, not 1`},
		{"[0.333, 0.333, 0.333]", "[1.5, -0.5, 0]", `line 8: action "yes": state "null": to "no": the probability -0.5 is negative`},
		{"[0.333, 0.333, 0.333]", "[0.5, 0.5]", `line 8: action "yes": state "null": the list has 2 items, and there are 3 states`},
		{"[0.333, 0.333, 0.333]", "{noo: 1}", `line 8: action "yes": state "null": unknown state "noo"; did you mean "no"?`},
		{"[0.333, 0.333, 0.333]", "{no: 0.5, no: 0.5}", `line 8: action "yes": state "null": duplicate key "no"`},
		{"rewards:", "reward:", `line 9: action "yes": unknown key "reward"; did you mean "rewards"?`},
		{"1/4", ".nan", `line 9: action "yes": the reward of state "no": expected a number`},
		{"  null:\n    <<", "  yes:\n    <<", `line 10: actions: duplicate key "yes", first on line 6`},
		{"start:", "stort:", `line 2: unknown key "stort"; did you mean "start"?`},
		{"start: no", "start: 1", `line 2: start: state "1" is terminal`},
		{"idle: null", "idle: nope", `line 3: idle: unknown action "nope"`},
		{"idle: null", "discount: 97", `line 3: discount must be above 0 and at most 1`},
		{"[null, no, 1]", "[no, no, 1]", `line 1: duplicate state "no"`},
		{"[null, no, 1]", "99999999", `line 1: a model may have 1000000 states`},
		{"idle: null", "idle: &loop [*loop]", `16 levels`},
		{"idle: null", "---\nidle: null", `line 4: a second document`},
		{awkward, "# nothing\n", "it is empty"},
		{awkward, "{0: {0: [[1, 3, 0, false]]}}", `line 1: action 0: state 0: unknown state "3"`},
	} {
		_, err := Parse([]byte(strings.Replace(awkward, c[0], c[1], 1)), unbounded)
		require.ErrorContains(t, err, c[2], c[1])
	}
}
