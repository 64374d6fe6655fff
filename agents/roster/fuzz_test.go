package roster_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/roster"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/safetensors"
)

// A file that loads must play without a panic. Its checksum is made to fit, or few changes would get past it.
func FuzzPolicyFiles(f *testing.F) {
	task, err := envs.Catalog().Task("MeasuringValue-v0", gym.Options{"sensing": "skip", "cost": 0.05, "max_ticks": 5, "max_interval": 2})
	require.NoError(f, err)
	for name, changes := range map[string]gym.Options{
		"optimal": nil, "atm": nil, "qlearn": {"steps": 64}, "amrl-q": {"steps": 50}, "ppo": {"steps": 1, "batch": 32, "hidden": []int{2}},
	} {
		agent, err := roster.All().Find(name)
		require.NoError(f, err)
		trained, err := agent.Train(f.Context(), agents.Run{Source: agents.Local(task)}, changes)
		require.NoError(f, err)
		content, err := trained.Encode()
		require.NoError(f, err)
		// A seed that did not load would test nothing.
		loaded, err := agents.Decode(content)
		require.NoError(f, err, name)
		_, err = roster.All().Policy(loaded, task)
		require.NoError(f, err, name)
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		if tensors, metadata, err := safetensors.Decode(content); err == nil && metadata != nil {
			metadata["crc32"] = agents.Tensors(tensors).Checksum()
			metadata["header_crc32"] = agents.Tensors(tensors).HeaderChecksum(metadata)
			content = safetensors.Encode(tensors, metadata)
		}
		trained, err := agents.Decode(content)
		if err != nil {
			return
		}
		if policy, err := roster.All().Policy(trained, task); err == nil {
			if _, err = agents.Evaluate(t.Context(), agents.Local(task), policy, 2, 0); err != nil {
				require.Equal(t, gym.BadAction, gym.AsError(err, "").Code)
			}
		}
	})
}
