package modelfile

import (
	"hash/maphash"
	"math/bits"
	"strings"
)

// index finds a name's first place in a list. A large model asks millions of times, in no order,
// and this table stays in a core's cache where a map, at several times the size, does not.
type index struct {
	seed maphash.Seed
	// slots has 1 + a place, or 0 where it is free. Its length is a power of two, and at most half are taken.
	slots []int32
	// The name at place i is joined[starts[i]:starts[i+1]].
	joined string
	starts []uint32
}

func newIndex(list []string) *index {
	x := &index{
		seed:   maphash.MakeSeed(),
		slots:  make([]int32, 2<<bits.Len(uint(len(list)))),
		joined: strings.Join(list, ""),
		starts: make([]uint32, len(list)+1),
	}
	for i, name := range list {
		x.starts[i+1] = x.starts[i] + uint32(len(name))
		if slot := x.slot(name); *slot == 0 {
			*slot = int32(i + 1)
		}
	}
	return x
}

func (x *index) find(name string) (place int, ok bool) {
	held := *x.slot(name)
	return int(held - 1), held != 0
}

// slot returns the slot that has a name, or else the free one where it belongs.
func (x *index) slot(name string) *int32 {
	mask := uint64(len(x.slots) - 1)
	for probe := maphash.String(x.seed, name); ; probe++ {
		slot := &x.slots[probe&mask]
		if *slot == 0 || x.joined[x.starts[*slot-1]:x.starts[*slot]] == name {
			return slot
		}
	}
}
