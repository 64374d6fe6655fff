package cli_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/clients/go/servertest"
	"github.com/peekgym/peekgym/cmd/cli"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym/server"
)

const pump = "../../docs/models/pump.yaml"

func try(t *testing.T, line string, more ...string) (string, error) {
	command, out := cli.New(envs.Catalog()), new(bytes.Buffer)
	command.SetArgs(append(strings.Fields(line), more...))
	command.SetOut(out)
	command.SetErr(out)
	err := command.ExecuteContext(t.Context())
	return out.String(), err
}

func run(t *testing.T, line string, more ...string) string {
	out, err := try(t, line, more...)
	require.NoError(t, err, line)
	return out
}

func read(t *testing.T, path string) []byte {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return content
}

func TestListings(t *testing.T) {
	require.Contains(t, run(t, "envs"), "PendulumGust-v0")
	require.Contains(t, run(t, "envs Tabular-v0 -o sensing=skip"), "MultiDiscrete(control in 0..1, look in 0..1)")
	require.Contains(t, run(t, "agents"), "dyna-atmq")
	require.Contains(t, run(t, "agents dyna-atmq"), "replays")
}

func TestSolveAModelFile(t *testing.T) {
	var solution struct {
		StartValue float64 `json:"start_value"`
		States     []struct {
			State   string
			Actions []string
			Value   float64
		}
	}
	require.NoError(t, json.Unmarshal([]byte(run(t, "solve --json -o sensing=interval -o cost=.5", pump)), &solution))
	require.Equal(t, solution.States[0].Value, solution.StartValue)
	require.Equal(t, "clogged", solution.States[2].State)
	require.Equal(t, []string{"flush"}, solution.States[2].Actions)
}

func TestSolveOverPrices(t *testing.T) {
	var prices struct{ Ranges []struct{ From, To float64 } }
	require.NoError(t, json.Unmarshal([]byte(run(t, "solve --json -o sensing=interval --costs 1,0.5,2", pump)), &prices))
	require.Equal(t, 0.5, prices.Ranges[0].From)
	require.Equal(t, 2.0, prices.Ranges[len(prices.Ranges)-1].To)
	require.Contains(t, run(t, "solve ChainInterval-v0 --costs 1"), "by the price of a look")
}

func TestAModelsFileNamesItsOutput(t *testing.T) {
	for _, line := range []string{"solve", "eval --agent random --episodes 2", "bench --agents random --episodes 2 --out " + t.TempDir()} {
		require.Contains(t, strings.SplitN(run(t, line, pump), "\n", 2)[0], "pump.yaml")
	}
}

func TestReproduceHansen(t *testing.T) {
	folder := t.TempDir()
	out := run(t, "reproduce hansen --out", folder)
	require.Equal(t, 2, strings.Count(out, "Every entry agrees."))
	require.Contains(t, out, string(read(t, filepath.Join(folder, "hansen.md"))))
	require.Regexp(t, `trusting the calm model +\| -60.41`, out)
	requirePictures(t, folder, "doubt")
}

func TestAgentsAreAlikeInProcessAndOnAServer(t *testing.T) {
	url := servertest.Serve(t, server.Config{Catalog: envs.Catalog()})
	for _, c := range [][2]string{
		{"random", "PendulumNoise-v0"}, {"optimal", "ChainInterval-v0"}, {"clock", pump + " -o sensing=skip -o cost=1"},
		{"qlearn", "Chain-v0 -o sensing=skip -o flat_actions=True"}, {"gaussian-q", pump + " -o sensing=interval"},
		{"amrl-q", "FrozenLake-v1 -o sensing=skip"}, {"atm", "FrozenLake-v1 -o sensing=skip -o cost=0.01"},
		{"ppo", "PendulumSkip-v0 -o max_ticks=30"}, {"trpo", "ChainInterval-v0"},
		{"dyna-atmq", "MeasuringValue-v0 -o sensing=skip"},
	} {
		here, there := filepath.Join(t.TempDir(), "here"), filepath.Join(t.TempDir(), "there")
		agent := " --agent " + c[0] + " --steps 2000 " + c[1]
		run(t, "train --seed 5"+agent, "--out", here)
		run(t, "train --seed 5"+agent, "--out", there, "--url", url)
		require.Equal(t, read(t, here), read(t, there), c[0])

		fresh := run(t, "eval --json --episodes 70 --train-seed 5"+agent)
		require.Equal(t, fresh, run(t, "eval --json --episodes 70 "+c[1], "--policy", here, "--url", url), c[0])
		require.Equal(t, fresh, run(t, "eval --json --episodes 70", "--policy", here), c[0])
	}
}

func TestMistakes(t *testing.T) {
	for line, cause := range map[string]string{
		"solve ChainInterval":                                  `did you mean "ChainInterval-v0"`,
		"solve absent.yaml":                                    "no such file",
		"solve Chain-v0 -o cost":                               "key=value",
		"solve Chain-v0 --budget 0":                            "must be above 0",
		"solve Chain-v0 --costs 0":                             "must rise",
		"solve Chain-v0 --costs 1 -o cost=2":                   "-o cost gives one",
		"eval Chain-v0":                                        "--agent NAME",
		"eval Chain-v0 --agent atm":                            "needs sensing=skip, not full",
		"eval Chain-v0 --agent qlern":                          `did you mean "qlearn"`,
		"eval Chain-v0 --agent qlearn -s epsilom=1":            `did you mean "epsilon"`,
		"eval Chain-v0 --agent random -o max_ticks=0":          "sure to end",
		"train Chain-v0 --agent qlearn --out absent/policy.st": "cannot write absent/policy.st",
	} {
		_, err := try(t, line)
		require.ErrorContains(t, err, cause, line)
	}
}

func TestNoNameDrivesTheTerminal(t *testing.T) {
	for _, line := range []string{
		"train Chain-v0 --agent optimal --resume --out", "bench Chain-v0 --agents random --episodes 2 --out", "reproduce hansen --out",
	} {
		out := run(t, line, filepath.Join(t.TempDir(), "\u009b2J"))
		require.Contains(t, out, `\u009b2J`, line)
		require.NotContains(t, out, "\u009b", line)
	}
	out := run(t, "solve --json Tabular-v0 -o", `model={"states":["\u009b2J"],"discount":0.5,"actions":{"a":{}}}`)
	require.NotContains(t, out, "\u009b")
	var solution struct{ States []struct{ State string } }
	require.NoError(t, json.Unmarshal([]byte(out), &solution))
	require.Equal(t, "\u009b2J", solution.States[0].State)
}
