// Package configdir says where peekgym keeps a user's secrets.
package configdir

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
)

// Variable names the environment variable that replaces the usual folder.
const Variable = "PEEKGYM_CONFIG_DIR"

// Path returns where the file of that name belongs.
func Path(name string) (string, error) {
	if folder := os.Getenv(Variable); folder != "" {
		return filepath.Join(folder, name), nil
	}
	folder, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("%w; set %s to a folder", err, Variable)
	}
	return filepath.Join(folder, "peekgym", name), nil
}

// Draft writes a file beside path that only this user can read. The caller moves it into place, or removes it.
func Draft(path string, content []byte) (string, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", fmt.Errorf("%w; set %s to another folder", err, Variable)
	}
	draft := path + "." + rand.Text()
	if err := os.WriteFile(draft, content, 0o600); err != nil {
		_ = os.Remove(draft)
		return "", fmt.Errorf("%w; set %s to another folder", err, Variable)
	}
	return draft, nil
}
