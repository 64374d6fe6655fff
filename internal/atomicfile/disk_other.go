//go:build !linux

package atomicfile

import "os"

func allot(*os.File, int) bool { return false }

func uncache(*os.File) {}
