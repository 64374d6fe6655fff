package cli_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestReproducePendulum(t *testing.T) {
	folder := t.TempDir()
	out := run(t, "reproduce pendulum --seeds 1 --steps 1000 --out", folder)
	require.Regexp(t, `B, literal .* balances on half the samples .* does not hold: 0 of 1`, out, "an untrained policy cannot balance")
	require.Regexp(t, `B, literal .* misses before and after the goal .* no verdict`, out)
	require.NotContains(t, out, "holds")
	requirePictures(t, folder, "figure1", "figure2", "figure3", "figure4", "figure4-literal")
}

func TestSolveDrawsThePolicy(t *testing.T) {
	folder := t.TempDir()
	require.Contains(t, run(t, "solve ChainDrift-v0 --budget 0.1 --picture", filepath.Join(folder, "policy.png")), "value from the start")
	requirePictures(t, folder, "policy")
}
