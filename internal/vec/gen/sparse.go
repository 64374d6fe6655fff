package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// mix sums weighted rows of 64 bytes. Even and odd terms have their own sums, so that neither waits for the other.
func mix(set instructionSet) {
	kernel("mix"+set.name, "func(dst, rows *[8]float64, picks *int32, weights *float64, n int)")
	rows, picks, weights := pointer("rows"), pointer("picks"), pointer("weights")
	sums := zeros(set, 2, 64/set.bytes)
	n, i := Load(Param("n"), GP64()), GP64()
	XORQ(i, i)
	Label("loop")
	for turn := range sums {
		offset, weight := GP64(), set.vector()
		MOVLQSX(at(picks, i, 4), offset)
		SHLQ(U8(6), offset)
		VBROADCASTSD(at(weights, i, 8), weight)
		for v, sum := range sums[turn] {
			term := set.vector()
			VMULPD(at(rows, offset, 1).Offset(v*set.bytes), weight, term)
			VADDPD(term, sum, sum)
		}
		INCQ(i)
		CMPQ(i, n)
		if turn == 0 {
			JGE(LabelRef("done"))
		}
	}
	JL(LabelRef("loop"))
	Label("done")
	dst := pointer("dst")
	for v, sum := range sums[0] {
		VADDPD(sums[1][v], sum, sum)
		VMOVUPD(sum, Mem{Base: dst, Disp: v * set.bytes})
	}
	finish()
}

// stencil works through one block of 16 results at a time, reading the weights in order.
func stencil(set instructionSet) {
	kernel("stencil"+set.name, "func(dst, x, weights *float64, offsets *int, count, n int)")
	dst, x, weights, offsets := pointer("dst"), pointer("x"), pointer("weights"), pointer("offsets")
	count := Load(Param("count"), GP64())
	each(16, func(i Register) {
		sums, k, source := zeros(set, 1, 128/set.bytes)[0], GP64(), GP64()
		XORQ(k, k)
		Label("inner")
		MOVQ(at(offsets, k, 8), source)
		ADDQ(i, source)
		for v, sum := range sums {
			term := set.vector()
			VMOVUPD(at(x, source, 8).Offset(v*set.bytes), term)
			VMULPD(Mem{Base: weights, Disp: v * set.bytes}, term, term)
			VADDPD(term, sum, sum)
		}
		ADDQ(U32(128), weights)
		INCQ(k)
		CMPQ(k, count)
		JL(LabelRef("inner"))
		for v, sum := range sums {
			VMOVUPD(sum, at(dst, i, 8).Offset(v*set.bytes))
		}
	})
	finish()
}
