// Package ownerkey lets a server with no token tell its owner from the machine's other users.
//
// The server keeps a key in a file. A client that can read it sends not the key but a proof,
// which holds for one connection, since another program may have taken a dead server's port.
package ownerkey

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"net"
	"net/url"
	"os"
	"path/filepath"

	"github.com/peekgym/peekgym/internal/configdir"
)

// Header carries a proof in a handshake.
const Header = "Peekgym-Proof"

// File is a running server's key.
type File struct{ Key, Path string }

// Create makes the key of the server that listens at an address.
func Create(server net.Addr) (File, error) {
	path, err := pathFor(server)
	if err != nil {
		return File{}, err
	}
	key := rand.Text()
	draft, err := configdir.Draft(path, []byte(key))
	if err != nil {
		return File{}, err
	}
	defer os.Remove(draft)
	if err := os.Rename(draft, path); err != nil {
		return File{}, err
	}
	return File{Key: key, Path: path}, nil
}

// Remove deletes the file, unless the next server at that address has already replaced it.
func (f File) Remove() {
	if key, _ := os.ReadFile(f.Path); string(key) == f.Key {
		_ = os.Remove(f.Path)
	}
}

// Prove returns the proof for a client's connection, or "" if this user has no key for its server.
func Prove(conn net.Conn) string {
	path, err := pathFor(conn.RemoteAddr())
	if err != nil {
		return ""
	}
	key, err := os.ReadFile(path)
	if err != nil {
		return ""
	}
	return Proof(string(key), conn.LocalAddr().String())
}

// Proof is what a client at an address must show.
func Proof(key, client string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(client))
	return hex.EncodeToString(mac.Sum(nil))
}

// pathFor names the machine too, since a cluster's machines share a home folder.
func pathFor(server net.Addr) (string, error) {
	machine, err := os.Hostname()
	if err != nil {
		return "", err
	}
	// Windows allows no colon in a name.
	name := url.QueryEscape(machine + "-" + server.String())
	return configdir.Path(filepath.Join("keys", name))
}
