package vec

import (
	"unsafe"

	"github.com/peekgym/peekgym/internal/memory"
)

// Bytes returns the memory of x, which must hold no pointers. Every platform
// that peekgym supports is little-endian, as its protocol and files are.
func Bytes[T any](x []T) []byte {
	var element T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x))), len(x)*int(unsafe.Sizeof(element)))
}

// View reads suitably aligned memory as elements of type T.
func View[T any](content []byte) []T {
	var element T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(content))), len(content)/int(unsafe.Sizeof(element)))
}

// Aligned allocates size bytes that can be viewed as any number.
func Aligned(size int) []byte { return Bytes(memory.Make[uint64]((size + 7) / 8))[:size] }
