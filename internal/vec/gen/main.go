// Command gen writes the amd64 kernels of package vec. Those that the engine uses do the
// operations of their portable twins in the same order, so that both give the same bits.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("!purego")
	for _, set := range []instructionSet{{"AVX2", 32, YMM}, {"AVX512", 64, ZMM}} {
		sinCos(set)
		product(set)
		dots(set)
		tanh(set)
		tanhSlope(set)
		mix(set)
		stencil(set)
		leaders("leadSums", set, VADDPS, false)
		leaders("leadRatios", set, VMAXPS, true)
	}
	someRows()
	quads()
	gaps()
	race()
	interleave()
	unzip()
	narrow()
	widen()
	counts()
	finite()
	clip(32, single, VMAXPS, VMINPS)
	clip(64, double, VMAXPD, VMINPD)
	wrap()
	advance()
	increment()
	copyWhere()
	charge()
	net()
	age()
	reaches()
	jitter()
	Generate()
}

type instructionSet struct {
	name   string
	bytes  int
	vector func() VecVirtual
}

// kernel starts a function that keeps none of its pointers.
func kernel(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

// pointer loads a pointer argument.
func pointer(name string) Register { return Load(Param(name), GP64()) }

// at addresses element i of an array whose elements take size bytes.
func at(base, i Register, size uint8) Mem { return Mem{Base: base, Index: i, Scale: size} }

// each runs body for i = 0, step, 2*step ... below the argument n, which must be positive.
func each(step uint8, body func(i Register)) {
	n, i := Load(Param("n"), GP64()), GP64()
	XORQ(i, i)
	Label("loop")
	body(i)
	ADDQ(U8(step), i)
	CMPQ(i, n)
	JL(LabelRef("loop"))
}

func finish() {
	VZEROUPPER()
	RET()
}

func single(from, to Op) { VBROADCASTSS(from, to) }
func double(from, to Op) { VBROADCASTSD(from, to) }

// spread fills a vector with a float argument, by single or double.
func spread(name string, broadcast func(from, to Op)) VecVirtual {
	all := YMM()
	broadcast(Load(Param(name), XMM()), all)
	return all
}

// constants reads a table of vectors from first to last, as the twin lists them.
type constants struct{ next Mem }

func (c *constants) take() Mem {
	m := c.next
	c.next = m.Offset(64)
	return m
}
