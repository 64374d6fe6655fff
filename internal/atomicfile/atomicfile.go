// Package atomicfile writes a file whole or not at all, and finds out beforehand whether it can.
package atomicfile

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the file at path. A reader, or a crash, finds the old content or the new.
func Write(path string, content []byte) error {
	return Stream(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// Stream is Write for content that is not held in one piece.
func Stream(path string, write func(io.Writer) error) error {
	return StreamUntil(context.Background(), path, write)
}

// StreamUntil is Stream that ends within moments of the end of ctx: a small file is finished, and a large one given up.
func StreamUntil(ctx context.Context, path string, write func(io.Writer) error) error {
	file, err := draft(path)
	if err != nil {
		return cannotWrite(path, err)
	}
	defer os.Remove(file.Name())
	paced := &pacedWriter{ctx: ctx, file: file}
	if err := cmp.Or(write(paced), paced.syncing.Wait(), file.Sync(), file.Close()); err != nil {
		return cannotWrite(path, err)
	}
	return cannotWrite(path, os.Rename(file.Name(), path))
}

// WriteJSON is Write for a value's JSON.
func WriteJSON(path string, value any) error {
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return Write(path, append(content, '\n'))
}

// WriteOrRescue is Write for what took long to make. If that fails, it tries a temporary folder, which the error then names.
func WriteOrRescue(path string, content []byte) error {
	failure := Write(path, content)
	if failure == nil {
		return nil
	}
	folder, err := os.MkdirTemp("", "peekgym-rescued-")
	if err != nil {
		return failure
	}
	rescued := filepath.Join(folder, filepath.Base(path))
	if err := Write(rescued, content); err != nil {
		_ = os.Remove(folder)
		return failure
	}
	return fmt.Errorf("%w; it is saved as %s instead", failure, rescued)
}

// cannotWrite names the file that was asked for, in place of its draft.
func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
