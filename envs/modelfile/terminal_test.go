package modelfile

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/gym/tabular"
)

func climb(terminal, fromFallen, rewards string) []byte {
	return fmt.Appendf(nil, `states: [ledge, top, fallen]
terminal: %s
actions:
  climb:
    transitions:
      ledge: [0.5, 0.25, 0.25]
      fallen: %s
    rewards: %s
`, terminal, fromFallen, rewards)
}

func TestATerminalRewardIsPaidOnceOnEntering(t *testing.T) {
	model, err := Parse(climb("{top: 10, fallen: -100}", "fallen", "-1"), unbounded)
	require.NoError(t, err)
	require.Equal(t, []tabular.Outcome{
		{Probability: 0.5, Next: 0, Reward: -1},
		{Probability: 0.25, Next: 1, Reward: 9, Ends: true},
		{Probability: 0.25, Next: 2, Reward: -101, Ends: true},
	}, model.Outcomes(0, 0))
	require.Equal(t, tabular.Absorb(1), model.Outcomes(1, 0))
	require.Equal(t, tabular.Absorb(2), model.Outcomes(2, 0))
}

func TestATerminalStateMayHaveEntriesThatSayNothing(t *testing.T) {
	want, err := Parse(climb("[top, fallen]", "fallen", "{ledge: -1}"), unbounded)
	require.NoError(t, err)
	for _, row := range []string{"", "[0, 0, 1]", "[0, 0, 0]", "{fallen: 1}", "top"} {
		for _, rewards := range []string{"-1", "[-1, -1, -1]", "[-1, 0, 0]", "{ledge: -1, fallen: 0}"} {
			got, err := Parse(climb("[top, fallen]", row, rewards), unbounded)
			require.NoError(t, err)
			require.Equal(t, want, got)
		}
	}
}

func TestWhatATerminalStateCannotDoIsRefused(t *testing.T) {
	for _, c := range []struct{ terminal, row, rewards, cause string }{
		{"fallen", "", "{fallen: -100}", `line 8: action "climb": state "fallen" is terminal`},
		{"fallen", "", "[-1, 0, -100]", "write terminal: {fallen: -100}"},
		{"{top: 5}", "fallen", "{ledge: 1, top: 1, fallen: 1}", "write terminal: {top: 1}"},
		{"fallen", "ledge", "0", `line 7: action "climb": state "fallen": it is terminal, so it can never move to "ledge"`},
		{"fallen", "[0, 0.5, 0.5]", "0", `can never move to "top"`},
		{"{top: 5, fallen: 0}", "top", "0", `can never move to "top"`},
		{"{top, fallen}", "", "0", `line 2: terminal: the reward for entering "top": expected a number`},
		{"{tip: 1}", "", "0", `line 2: terminal: unknown state "tip"`},
	} {
		_, err := Parse(climb(c.terminal, c.row, c.rewards), unbounded)
		require.ErrorContains(t, err, c.cause)
	}
	_, err := Parse([]byte("{states: 3, start: 2, terminal: [0, 0, 1], actions: {go: }}"), unbounded)
	require.ErrorContains(t, err, `terminal: state "0" is listed twice`)
}
