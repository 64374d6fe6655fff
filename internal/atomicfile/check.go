package atomicfile

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
)

// Check says now whether Write would fail later, before any work is spent on the content.
// It also removes the drafts that a killed process left.
func Check(path string) error { return CheckRoom(context.Background(), path, 1) }

// CheckRoom is Check for files of the given sizes, all at once, at path and beside it.
// It makes them, since a count of free space knows nothing of quotas, or of a limit on one file's size.
func CheckRoom(ctx context.Context, path string, sizes ...int) error {
	RemoveDrafts(path)
	total := 0
	for _, size := range sizes {
		total += size
	}
	// Zeros would take no room on a disk that compresses.
	block := make([]byte, min(total, 1<<18))
	_, _ = rand.NewChaCha8([32]byte{}).Read(block)
	for _, size := range sizes {
		file, err := draft(path)
		if err != nil {
			return cannotWrite(path, err)
		}
		defer os.Remove(file.Name())
		left := size
		if allot(file, size) {
			left = 0
		}
		for ; left > 0 && err == nil && ctx.Err() == nil; left -= len(block) {
			_, err = file.Write(block[:min(left, len(block))])
		}
		if err := cmp.Or(err, file.Close()); err != nil {
			return fmt.Errorf("%w (this needs room for %d KiB)", cannotWrite(path, err), (total+1023)/1024)
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return nil
}
