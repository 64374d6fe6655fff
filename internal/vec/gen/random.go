package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// splitMix advances eight streams, and returns their draws. Only AVX-512 multiplies such wide integers.
func splitMix(streams Mem, table *constants) VecVirtual {
	z, shifted := ZMM(), ZMM()
	VMOVDQU64(streams, z)
	VPADDQ(table.take(), z, z)
	VMOVDQU64(z, streams)
	fold := func(bits uint8) {
		VPSRLQ(U8(bits), z, shifted)
		VPXORQ(shifted, z, z)
	}
	fold(30)
	VPMULLQ(table.take(), z, z)
	fold(27)
	VPMULLQ(table.take(), z, z)
	fold(31)
	return z
}

func jitter() {
	kernel("jitterAVX512", "func(x, widths *float64, streams *uint64, n int, scale float64, table *[8]float64)")
	x, widths, streams := pointer("x"), pointer("widths"), pointer("streams")
	table, scale := constants{Mem{Base: pointer("table")}}, ZMM()
	VBROADCASTSD(Load(Param("scale"), XMM()), scale)
	each(8, func(i Register) {
		draw, width := splitMix(at(streams, i, 8), &table), ZMM()
		VPSRAQ(U8(11), draw, draw)
		VCVTQQ2PD(draw, draw)
		VMULPD(table.take(), draw, draw)
		VMULPD(at(widths, i, 8), scale, width)
		VMULPD(width, draw, draw)
		VADDPD(at(x, i, 8), draw, draw)
		VMOVUPD(draw, at(x, i, 8))
	})
	finish()
}
