// Package memory says how much this process may allocate.
package memory

import (
	"math"
	"runtime/debug"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Limit is a number of bytes, and what sets it.
type Limit struct {
	Bytes int
	Cause string
}

// Room is the tightest limit, less what was in use when it was first asked for, and a tenth for the runtime.
var Room = sync.OnceValue(func() Limit {
	limits := processLimits()
	if bytes, err := memlimit.FromSystem(); err == nil {
		limits = append(limits, limitOf(bytes, 0, "this machine"))
	}
	room := Limit{math.MaxInt, "the address space"}
	for _, limit := range limits {
		if limit.Bytes < room.Bytes {
			room = limit
		}
	}
	room.Bytes -= room.Bytes / 10
	return room
})

func limitOf(bytes, used uint64, cause string) Limit {
	left := bytes - min(used, bytes)
	return Limit{int(min(left, math.MaxInt)), cause}
}

// Restrain has garbage collected before it fills the room. Left alone, the heap grows to twice what is in use.
func Restrain() {
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), int64(Room().Bytes)))
}
