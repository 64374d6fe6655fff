// Package checkpoint copies variables to a file and back, bit for bit.
//
// A file is a line with the format's version, a line of JSON, the memory of each part, and a CRC-32 of all that.
// A part is a pointer to a value that holds no pointers, or to a slice of such values or of such slices.
package checkpoint

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"

	"github.com/peekgym/peekgym/internal/atomicfile"
)

const (
	firstLine = "peekgym checkpoint %d\n"
	// version must rise when a learner keeps other parts.
	version = 1
)

var errDamaged = errors.New("it is damaged: it does not match its checksum")

// Write saves a header and some parts, whole or not at all.
func Write(ctx context.Context, path string, header any, parts []any) error {
	return atomicfile.StreamUntil(ctx, path, func(file io.Writer) error {
		sum := crc32.NewIEEE()
		w := bufio.NewWriter(io.MultiWriter(file, sum))
		fmt.Fprintf(w, firstLine, version)
		if err := json.NewEncoder(w).Encode(header); err != nil {
			return err
		}
		if err := writeParts(w, parts); err != nil {
			return err
		}
		if err := w.Flush(); err != nil {
			return err
		}
		return binary.Write(file, binary.BigEndian, sum.Sum32())
	})
}

// File is a checkpoint that has matched its checksum.
type File struct {
	file *os.File
	rest *io.LimitedReader
}

// Open checks a file, and reads its header.
func Open(path string, header any) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{file: file}
	if err := f.readHeader(header); err != nil {
		_ = file.Close()
		return nil, err
	}
	return f, nil
}

func (f *File) readHeader(header any) error {
	r := bufio.NewReader(f.file)
	first, _ := r.ReadSlice('\n')
	found := 0
	if _, err := fmt.Sscanf(string(first), firstLine, &found); err != nil {
		return errors.New("it is not a peekgym checkpoint")
	}
	if found != version {
		return fmt.Errorf("it has format version %d, and this peekgym reads version %d", found, version)
	}
	size, err := f.verify()
	if err != nil {
		return err
	}
	second, err := r.ReadBytes('\n')
	if err != nil {
		return err
	}
	f.rest = &io.LimitedReader{R: r, N: size - int64(len(first)+len(second))}
	return json.Unmarshal(second, header)
}

// verify returns the size of what the checksum covers.
func (f *File) verify() (int64, error) {
	info, err := f.file.Stat()
	if err != nil {
		return 0, err
	}
	size := info.Size() - crc32.Size
	sum := crc32.NewIEEE()
	if _, err := io.Copy(sum, io.NewSectionReader(f.file, 0, size)); err != nil {
		return 0, err
	}
	stored := make([]byte, crc32.Size)
	if _, err := f.file.ReadAt(stored, size); err != nil {
		return 0, err
	}
	if !bytes.Equal(stored, sum.Sum(nil)) {
		return 0, errDamaged
	}
	return size, nil
}

// Read sets the parts, which must be those that were written.
func (f *File) Read(parts []any) error {
	if readParts(f.rest, parts) != nil || f.rest.N != 0 {
		return errors.New("it holds other things than this run keeps")
	}
	return nil
}

// Close lets go of the file.
func (f *File) Close() error { return f.file.Close() }
