// Package socketdir keeps a Unix socket in a folder that only this user can enter.
package socketdir

import (
	"os"
	"path/filepath"
)

const (
	prefix = "peekgym-ws-"
	socket = "socket"
)

// Folder is locked while its server lives. The system unlocks it however the server dies.
type Folder struct {
	path string
	lock *os.File
}

// New makes a folder, and removes those that killed servers have left.
func New() (*Folder, error) {
	parent := os.TempDir()
	// A socket's path may have about 100 bytes.
	if len(parent) > 70 || !filepath.IsAbs(parent) {
		parent = "/tmp"
	}
	sweep(parent)
	path, err := os.MkdirTemp(parent, prefix)
	if err != nil {
		return nil, err
	}
	return &Folder{path: path, lock: lock(path)}, nil
}

// Socket is the path to listen at.
func (f *Folder) Socket() string { return filepath.Join(f.path, socket) }

// Remove deletes the folder and its socket.
func (f *Folder) Remove() {
	_ = os.Remove(f.Socket())
	_ = os.Remove(f.path)
	if f.lock != nil {
		_ = f.lock.Close()
	}
}

func sweep(parent string) {
	// A folder with no socket may be new, and not locked yet.
	sockets, _ := filepath.Glob(filepath.Join(parent, prefix+"*", socket))
	for _, path := range sockets {
		folder := Folder{path: filepath.Dir(path)}
		folder.lock = lock(folder.path)
		if folder.lock != nil {
			folder.Remove()
		}
	}
}
