package gym_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// It reads the files themselves, so that no build tag hides an import.
func TestNothingUnderGymImportsWhatStandsAboveIt(t *testing.T) {
	const module = "github.com/peekgym/peekgym/"
	checked := 0
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		require.NoError(t, err)
		for _, spec := range file.Imports {
			imported, err := strconv.Unquote(spec.Path.Value)
			require.NoError(t, err)
			if ours, ok := strings.CutPrefix(imported, module); ok {
				folder, _, _ := strings.Cut(ours, "/")
				assert.Contains(t, []string{"gym", "internal"}, folder, "gym/%s imports %s", path, ours)
				checked++
			}
		}
		return nil
	})
	require.NoError(t, err)
	require.Positive(t, checked)
}
