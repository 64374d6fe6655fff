package atomicfile

import (
	"cmp"
	"context"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"
)

const piece = 16 << 20

// pacedWriter has each piece put on the disk while the next is written. A process
// cannot end while it waits for the disk, so it must never wait for much.
type pacedWriter struct {
	ctx      context.Context
	file     *os.File
	unsynced int
	syncing  errgroup.Group
}

func (w *pacedWriter) Write(content []byte) (written int, err error) {
	for part := range slices.Chunk(content, piece) {
		n, err := w.file.Write(part)
		written += n
		w.unsynced += n
		if err == nil && w.unsynced >= piece {
			err = w.beginSync()
		}
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

func (w *pacedWriter) beginSync() error {
	if err := cmp.Or(context.Cause(w.ctx), w.syncing.Wait()); err != nil {
		return err
	}
	w.unsynced = 0
	uncache(w.file)
	w.syncing.Go(w.file.Sync)
	return nil
}
