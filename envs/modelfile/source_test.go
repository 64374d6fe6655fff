package modelfile

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestANameOrElseTheTextSaysWhichFormat(t *testing.T) {
	const pomdp = "states: 2\nactions: 1\nobservations : 2\nT: 0 identity\nO: 0 uniform\n"
	const yaml = "states: [T, O]\nactions:\n  observations:\n    rewards:\n      T: 1\n      O: 2\n"
	build := func(name, text string) (signalled bool, err error) {
		config := Config{Model: &File{Name: name, Content: []byte(text)}}
		dynamics, err := config.Build()
		return err == nil && dynamics.Describe().Signal, err
	}
	for _, name := range []string{"a.pomdp", "A.POMDP", "a.pomdp.txt", ""} {
		signalled, err := build(name, pomdp)
		require.NoError(t, err, name)
		require.True(t, signalled, name)
	}
	for _, name := range []string{"a.yaml", "a.txt", ""} {
		signalled, err := build(name, yaml)
		require.NoError(t, err, name)
		require.False(t, signalled, name)
	}
	_, err := build("a.Pomdp", "states: 2\nactions: 1\n")
	require.EqualError(t, err, "a.Pomdp: line 2: the header observations: is missing, or comes too late")
}
