package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const draftPrefix, draftSuffix = ".peekgym-", ".tmp"

// draftsOf is how the names of a file's drafts begin. The file's own name may be too long to add to.
func draftsOf(path string) string {
	return fmt.Sprintf("%s%08x-", draftPrefix, crc32.ChecksumIEEE([]byte(filepath.Base(path))))
}

func draft(path string) (*os.File, error) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	name := draftsOf(path) + rand.Text() + draftSuffix
	return os.OpenFile(filepath.Join(filepath.Dir(path), name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

// RemoveDrafts clears up after killed processes, and writes that were given up. Another file's draft may be in use, so it goes only once it is old.
func RemoveDrafts(path string) {
	folder, own := filepath.Dir(path), draftsOf(path)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, draftPrefix) || !strings.HasSuffix(name, draftSuffix) {
			continue
		}
		info, err := entry.Info()
		old := err == nil && time.Since(info.ModTime()) > time.Hour
		if old || strings.HasPrefix(name, own) {
			_ = os.Remove(filepath.Join(folder, name))
		}
	}
}
