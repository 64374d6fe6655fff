package main

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/cmd/cli"
	"github.com/peekgym/peekgym/gym/gymtest"
)

func TestTheRuleConforms(t *testing.T) {
	gymtest.Task(t, catalog, "CartPole-v1")
}

func run(t *testing.T, line string) ([]byte, error) {
	var printed bytes.Buffer
	command := cli.New(catalog, eager)
	command.SetOut(&printed)
	command.SetArgs(strings.Fields(line))
	err := command.ExecuteContext(t.Context())
	return printed.Bytes(), err
}

type report struct{ Return, Looks struct{ Mean float64 } }

func evaluate(t *testing.T, arguments string) (r report) {
	text, err := run(t, "eval --json --episodes 100 -o sensing=skip -o sun=0.5 "+arguments)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &r))
	return r
}

func TestTheBatteryLimitsAnEagerAgent(t *testing.T) {
	// It looks on the first five ticks, and then on every other one.
	require.InDelta(t, 5+97, evaluate(t, "Pendulum-v1 --agent eager").Looks.Mean, 0)
}

func TestPPOLearnsOnTheBattery(t *testing.T) {
	learnt := evaluate(t, "CartPole-v1 --agent ppo --steps 400000")
	require.Greater(t, learnt.Return.Mean, 300.0)
	require.LessOrEqual(t, learnt.Looks.Mean, capacity+learnt.Return.Mean/2)
}

func TestThePlannerSaysThatItCannot(t *testing.T) {
	_, err := run(t, "eval PendulumGust-v0 -o sun=0.5 --agent planner")
	require.ErrorContains(t, err, "cannot take sun into account")
}
