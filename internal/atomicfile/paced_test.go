package atomicfile

import (
	"context"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestALargeWriteIsWholeOrGivenUp(t *testing.T) {
	folder := t.TempDir()
	path, content := filepath.Join(folder, "large"), make([]byte, 2*piece+5)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	require.NoError(t, Write(path, content))

	ctx, cancel := context.WithCancel(t.Context())
	err := StreamUntil(ctx, path, func(w io.Writer) error {
		_, err := w.Write(content[5:])
		require.NoError(t, err)
		cancel()
		_, err = w.Write(content)
		return err
	})
	require.ErrorIs(t, err, context.Canceled)

	kept, err := os.ReadFile(path)
	require.NoError(t, err)
	require.True(t, slices.Equal(content, kept))
	files, err := os.ReadDir(folder)
	require.NoError(t, err)
	require.Len(t, files, 1)
}
