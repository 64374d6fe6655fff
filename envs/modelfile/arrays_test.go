package modelfile

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/gym/tabular"
	"github.com/peekgym/peekgym/internal/vec"
)

// twoStates is a model of arrays with one action, whose second state is terminal.
func twoStates(first, next []int32) []byte {
	content := []byte(arraysMagic + `{"version":1,"states":2,"actions":[{"name":"go","outcomes":3}],"terminal":{"1":4}}` + "\n")
	starts, chances, rewards := []float64{1, 0}, []float64{0.75, 0.25, 1}, []float64{-1, 0}
	for _, array := range [][]byte{vec.Bytes(starts), vec.Bytes(first), vec.Bytes(next), vec.Bytes(chances), vec.Bytes(rewards)} {
		content = append(content, make([]byte, -len(content)&7)...)
		content = append(content, array...)
	}
	return content
}

func soundArrays() []byte { return twoStates([]int32{0, 2, 3}, []int32{0, 1, 1}) }

func TestArraysOfVersion1AreRead(t *testing.T) {
	model, err := Parse(soundArrays(), unbounded)
	require.NoError(t, err)
	require.Equal(t, []tabular.Outcome{{Probability: 0.75, Reward: -1}, {Probability: 0.25, Next: 1, Reward: 3, Ends: true}}, model.Outcomes(0, 0))
}

func TestDamagedArraysAreRefused(t *testing.T) {
	damaged := [][]byte{
		twoStates([]int32{0, 4, 3}, []int32{0, 1, 1}), twoStates([]int32{-1, 2, 3}, []int32{0, 1, 1}),
		twoStates([]int32{0, 2, 9}, []int32{0, 1, 1}), twoStates([]int32{0, 2, 3}, []int32{0, 2, 1}),
		twoStates([]int32{0, 2, 3}, []int32{-1, 1, 1}), twoStates([]int32{0, 2, 3}, []int32{0, 1, 7}),
	}
	for length := len(arraysMagic); length < len(soundArrays()); length++ {
		damaged = append(damaged, soundArrays()[:length])
	}
	for i, content := range damaged {
		_, err := Parse(content, unbounded)
		require.Error(t, err, i)
	}
}
