package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func names(t *testing.T, folder string) (all []string) {
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	for _, entry := range entries {
		all = append(all, entry.Name())
	}
	return all
}

func requireContent(t *testing.T, want, path string) {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, want, string(content))
}

func TestAFailedWriteLeavesOnlyTheOldFile(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "file")
	require.NoError(t, Write(path, []byte("old")))
	err := Stream(path, func(w io.Writer) error {
		_, _ = io.WriteString(w, "half")
		return errors.New("no space")
	})
	require.EqualError(t, err, "cannot write "+path+": no space")
	require.Equal(t, []string{"file"}, names(t, folder))
	requireContent(t, "old", path)
}

func TestACheckRemovesAbandonedDraftsAndNoOthers(t *testing.T) {
	folder := t.TempDir()
	abandon := func(name string) string {
		file, err := draft(filepath.Join(folder, name))
		require.NoError(t, err)
		require.NoError(t, file.Close())
		return file.Name()
	}
	abandon("file")
	abandon("file")
	inUse := abandon("neighbour")
	foreign := filepath.Join(folder, ".editor.tmp")
	require.NoError(t, os.WriteFile(foreign, nil, 0o666))
	yesterday := time.Now().Add(-24 * time.Hour)
	for _, path := range []string{abandon("forgotten"), foreign} {
		require.NoError(t, os.Chtimes(path, yesterday, yesterday))
	}
	require.NoError(t, CheckRoom(t.Context(), filepath.Join(folder, "file"), 1<<20, 5))
	require.Equal(t, []string{".editor.tmp", filepath.Base(inUse)}, names(t, folder))
}

func TestWhatCannotBeWrittenIsRescued(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	err := WriteOrRescue(filepath.Join(t.TempDir(), "gone", "file"), []byte("result"))
	require.ErrorIs(t, err, os.ErrNotExist)
	_, rest, _ := strings.Cut(err.Error(), "it is saved as ")
	requireContent(t, "result", strings.TrimSuffix(rest, " instead"))
}
