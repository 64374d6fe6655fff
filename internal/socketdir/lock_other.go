//go:build !unix

package socketdir

import "os"

func lock(string) *os.File { return nil }
