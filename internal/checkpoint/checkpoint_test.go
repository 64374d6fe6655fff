package checkpoint_test

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/internal/checkpoint"
)

type entry struct {
	seen   bool
	weight float64
}

type state struct {
	count  int
	values []float32
	lists  [][]entry
}

func (s *state) parts() []any { return []any{&s.count, &s.values, &s.lists} }

func read(path string, parts []any) error {
	var header string
	file, err := checkpoint.Open(path, &header)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Read(parts)
}

func TestPartsComeBackOrAreRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "checkpoint")
	want := state{-3, []float32{1, float32(math.Inf(1))}, [][]entry{{{true, 0.1}, {false, 0}}, nil, {{true, 2}}}}
	require.NoError(t, checkpoint.Write(t.Context(), path, "header", want.parts()))
	got := state{9, []float32{7, 7, 7}, [][]entry{{{true, 5}}}}
	require.NoError(t, read(path, got.parts()))
	require.Equal(t, want, got)

	require.ErrorContains(t, read(path, got.parts()[:2]), "other things")
	require.ErrorContains(t, read(path, got.parts()[1:]), "other things")

	content, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Len(t, content, len("peekgym checkpoint 1\n\"header\"\n")+checkpoint.Size(want.parts())+4)
	for i := range content {
		require.NoError(t, os.WriteFile(path, content[:i], 0o666))
		require.Error(t, read(path, got.parts()), "cut at %d", i)
		content[i] ^= 4
		require.NoError(t, os.WriteFile(path, content, 0o666))
		require.Error(t, read(path, got.parts()), "flipped at %d", i)
		content[i] ^= 4
	}
}

func TestAPointerCannotBeKept(t *testing.T) {
	require.Panics(t, func() { checkpoint.Size([]any{new(state)}) })
}
