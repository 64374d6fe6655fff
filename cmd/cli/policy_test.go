package cli_test

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents"
)

func TestPolicyFilesAreChecked(t *testing.T) {
	file := filepath.Join(t.TempDir(), "policy")
	run(t, "train ChainInterval-v0 --agent optimal --out", file)
	require.Contains(t, run(t, "eval ChainInterval-v0 -o cost=2 --policy", file), "note: this policy was made for cost=1\n")
	for task, cause := range map[string]string{
		"Chain-v0": "its sensing is interval, not full", "ChainInterval-v0 -o length=6": "it observes Discrete(state in 0..4)",
		"ChainInterval-v0 -o max_interval=8": "it acts in",
	} {
		_, err := try(t, "eval "+task, "--policy", file)
		require.ErrorContains(t, err, cause)
	}

	content := read(t, file)
	for cause, damaged := range map[string][]byte{
		"no safetensors header": content[:40], "cut short": content[:len(content)-4],
		"checksum":           append(bytes.Clone(content[:len(content)-1]), 1),
		`format version "2"`: bytes.Replace(content, []byte(`"version":"1"`), []byte(`"version":"2"`), 1),
	} {
		_, err := agents.Decode(damaged)
		require.ErrorContains(t, err, cause)
	}
}
