package cli_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/cmd/cli"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/internal/interrupt/interrupttest"
)

// interrupted runs a command, and interrupts it once it has looked for that so many times.
func interrupted(t *testing.T, asks int, line string, more ...string) error {
	command := cli.New(envs.Catalog())
	command.SetArgs(append(strings.Fields(line), more...))
	command.SetOut(new(bytes.Buffer))
	return command.ExecuteContext(interrupttest.Fuse(t, asks))
}

func TestAnUntrainedPolicyReplacesNothing(t *testing.T) {
	file := filepath.Join(t.TempDir(), "policy")
	require.NoError(t, os.WriteFile(file, []byte("old"), 0o666))
	for agent, asks := range map[string]int{"planner": 20, "ppo -s epochs=1000000000": 1000} {
		require.ErrorContains(t, interrupted(t, asks, "train PendulumGust-v0 --agent "+agent, "--out", file), "is not touched")
		_ = os.Remove(file + ".checkpoint")
		require.Equal(t, "old", string(read(t, file)))
	}
}

func TestAHalfTrainedPolicyIsNotPlayed(t *testing.T) {
	const endless = " Chain-v0 --agent qlearn --steps 1000000000000"
	picture := filepath.Join(t.TempDir(), "last.png")
	require.ErrorContains(t, interrupted(t, 100, "eval"+endless), "interrupted after")
	require.ErrorContains(t, interrupted(t, 100, "watch"+endless, "--png", picture), "interrupted after")
	require.NoFileExists(t, picture)
}

func TestDivergenceKeepsTheLastFinitePolicyApart(t *testing.T) {
	file := filepath.Join(t.TempDir(), "policy")
	const line = "train ChainInterval-v0 --agent ppo -s epochs=1 -s batch=64 -s anneal=false -s critic_rate=1e18 --checkpoint-every 1ns --out"
	_, err := try(t, line, file)
	require.ErrorIs(t, err, agents.ErrDiverged)
	require.ErrorContains(t, err, "is saved in "+file+".diverged")
	require.NoFileExists(t, file)
	require.NoFileExists(t, file+".checkpoint")

	kept, err := agents.Load(file + ".diverged")
	require.NoError(t, err)
	run(t, line, file, "--steps", fmt.Sprint(kept.Steps))
	shorter, err := agents.Load(file)
	require.NoError(t, err)
	require.Equal(t, shorter.Tensors, kept.Tensors)
}

func TestHugeRewardsGiveAGoodPolicyOrNone(t *testing.T) {
	folder := t.TempDir()
	model, file := filepath.Join(folder, "model.yaml"), filepath.Join(folder, "policy")
	for _, rewards := range [][2]float64{{1e99, 1e100}, {-1e100, -1e99}} {
		const text = "{states: 1, discount: 0.5, actions: {worse: {transitions: [[1]], rewards: %.1e}, better: {transitions: [[1]], rewards: %.1e}}}"
		require.NoError(t, os.WriteFile(model, fmt.Appendf(nil, text, rewards[0], rewards[1]), 0o666))
		for _, agent := range []string{"qlearn", "amrl-q"} {
			run(t, "train -o sensing=skip --steps 20000 --agent "+agent, model, "--out", file)
			require.InEpsilon(t, 2*rewards[1], discountedReturn(t, "", "--policy", file), 1e-6, agent)
		}
		before := read(t, file)
		_, err := try(t, "train -o sensing=skip --steps 200 --agent dyna-atmq", model, "--out", file)
		require.ErrorContains(t, err, "cannot be played, so it is not saved")
		require.Equal(t, before, read(t, file))
	}
}

func TestWhatTheEndNeedsIsTriedFirst(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(folder, "pendulum.md"), 0o777))
	absent := "ws+unix://" + filepath.Join(folder, "absent")
	for line, cause := range map[string]string{
		"train Chain-v0 --agent optimal --url " + absent + " --out " + folder + "/policy": "cannot connect",
		"bench Chain-v0 --agents optimal --url " + absent + " --out " + folder:            "cannot connect",
		"reproduce pendulum --steps 1000000000000 --out " + folder:                        "pendulum.md: it is not a regular file",
		"train Chain-v0 --agent qlearn --checkpoint-every 0s --out " + folder + "/policy": "must be above 0",
	} {
		_, err := try(t, line)
		require.ErrorContains(t, err, cause, line)
	}
}
