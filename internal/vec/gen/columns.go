package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// sinCos works on two vectors at once, since each is one long chain of dependent operations.
func sinCos(set instructionSet) {
	kernel("sinCos"+set.name, "func(sin, cos, x *float64, n int, table *[8]float64)")
	sin, cos, x := pointer("sin"), pointer("cos"), pointer("x")
	table := constants{Mem{Base: pointer("table")}}
	each(uint8(2*set.bytes/8), func(i Register) {
		type lane struct {
			offset               int
			r, quadrant, z, s, c VecVirtual
		}
		var lanes [2]lane
		for k := range lanes {
			lanes[k] = lane{k * set.bytes, set.vector(), set.vector(), set.vector(), set.vector(), set.vector()}
		}
		both := func(do func(l lane)) { do(lanes[0]); do(lanes[1]) }
		with := func(do func(l lane, constant VecVirtual)) {
			constant := set.vector()
			VMOVUPD(table.take(), constant)
			both(func(l lane) { do(l, constant) })
		}

		rounder := table.take()
		with(func(l lane, perQuadrant VecVirtual) {
			VMOVUPD(at(x, i, 8).Offset(l.offset), l.r)
			VMOVUPD(rounder, l.quadrant)
			VFMADD231PD(perQuadrant, l.r, l.quadrant)
			VSUBPD(rounder, l.quadrant, l.z)
		})
		for range 3 {
			with(func(l lane, part VecVirtual) { VFNMADD231PD(part, l.z, l.r) })
		}
		both(func(l lane) { VMULPD(l.r, l.r, l.z) })
		series := func(terms int, sum func(l lane) VecVirtual) {
			with(func(l lane, term VecVirtual) { VMOVAPD(term, sum(l)) })
			for range terms - 1 {
				with(func(l lane, term VecVirtual) { VFMADD213PD(term, l.z, sum(l)) })
			}
		}
		series(7, func(l lane) VecVirtual { return l.s })
		series(9, func(l lane) VecVirtual { return l.c })

		with(func(l lane, signBit VecVirtual) {
			VMULPD(l.r, l.z, l.z)
			VFMADD213PD(l.r, l.z, l.s)
			// Odd quadrants swap sine and cosine; the quadrant's two low bits give the signs.
			odd, swap, sign := l.r, l.z, l.quadrant
			VPSLLQ(U8(63), l.quadrant, odd)
			VPSRAD(U8(31), odd, swap)
			VPSHUFD(U8(0xf5), swap, swap)
			difference := set.vector()
			VXORPD(l.s, l.c, difference)
			VANDPD(difference, swap, swap)
			VPSLLQ(U8(62), l.quadrant, sign)
			VANDPD(signBit, sign, sign)
			VXORPD(sign, swap, swap)
			VXORPD(swap, l.s, l.s)
			VXORPD(odd, swap, swap)
			VXORPD(swap, l.c, l.c)
			VMOVUPD(l.s, at(sin, i, 8).Offset(l.offset))
			VMOVUPD(l.c, at(cos, i, 8).Offset(l.offset))
		})
	})
	finish()
}

// interleave transposes tiles of four lanes. Each row's store has four values, whatever the width.
func interleave() {
	kernel("interleaveAVX2", "func(dst *float32, width int, a, b, c, d *float64, n int)")
	dst, width := pointer("dst"), Load(Param("width"), GP64())
	columns := []Register{pointer("a"), pointer("b"), pointer("c"), pointer("d")}
	each(4, func(i Register) {
		var in, pairs [4]VecVirtual
		for k, column := range columns {
			in[k], pairs[k] = XMM(), XMM()
			VCVTPD2PSY(at(column, i, 8), in[k])
		}
		VUNPCKLPS(in[1], in[0], pairs[0])
		VUNPCKLPS(in[3], in[2], pairs[1])
		VUNPCKHPS(in[1], in[0], pairs[2])
		VUNPCKHPS(in[3], in[2], pairs[3])
		for k, join := range []func(...Op){VUNPCKLPD, VUNPCKHPD, VUNPCKLPD, VUNPCKHPD} {
			row := XMM()
			join(pairs[k&2+1], pairs[k&2], row)
			VMOVUPS(row, Mem{Base: dst})
			LEAQ(at(dst, width, 4), dst)
		}
	})
	finish()
}

func unzip() {
	kernel("unzipAVX2", "func(even, odd, src *float32, n int)")
	even, odd, src := pointer("even"), pointer("odd"), pointer("src")
	each(8, func(i Register) {
		first := YMM()
		VMOVUPS(at(src, i, 8), first)
		for k, dst := range []Register{even, odd} {
			v := YMM()
			VSHUFPS(U8(0x88+0x55*k), at(src, i, 8).Offset(32), first, v)
			VPERMPD(U8(0xd8), v, v)
			VMOVUPS(v, at(dst, i, 4))
		}
	})
	finish()
}

func finite() {
	kernel("finiteAVX2", "func(x *float32, n int) bool")
	x, bad := pointer("x"), YMM()
	VPXOR(bad, bad, bad)
	each(8, func(i Register) {
		v := YMM()
		VMOVUPS(at(x, i, 4), v)
		VSUBPS(v, v, v)
		VPOR(v, bad, bad)
	})
	returnIfZero(bad)
}

// clip has a version for each size of float.
func clip(bits int, broadcast func(mxy, xyz Op), atLeast, atMost func(...Op)) {
	kernel(fmt.Sprint("clip", bits, "AVX2"), fmt.Sprintf("func(x *float%d, n int, low, high float%[1]d)", bits))
	x, low, high := pointer("x"), spread("low", broadcast), spread("high", broadcast)
	each(uint8(256/bits), func(i Register) {
		v := YMM()
		atLeast(at(x, i, uint8(bits/8)), low, v)
		atMost(v, high, v)
		VMOVUPS(v, at(x, i, uint8(bits/8)))
	})
	finish()
}

func wrap() {
	kernel("wrapAVX2", "func(dst, x *float64, n int, period, inverse float64)")
	dst, x, period, inverse := pointer("dst"), pointer("x"), spread("period", double), spread("inverse", double)
	each(4, func(i Register) {
		const nearest = 8
		v, turns := YMM(), YMM()
		VMOVUPD(at(x, i, 8), v)
		VMULPD(inverse, v, turns)
		VROUNDPD(U8(nearest), turns, turns)
		VMULPD(period, turns, turns)
		VSUBPD(turns, v, v)
		VMOVUPD(v, at(dst, i, 8))
	})
	finish()
}

func advance() {
	kernel("advanceAVX2", "func(x, rate *float64, n int, step float64)")
	x, rate, step := pointer("x"), pointer("rate"), spread("step", double)
	each(4, func(i Register) {
		v := YMM()
		VMULPD(at(rate, i, 8), step, v)
		VADDPD(at(x, i, 8), v, v)
		VMOVUPD(v, at(x, i, 8))
	})
	finish()
}

func increment() {
	kernel("incrementAVX2", "func(x *int64, n int, last int64) bool")
	x, last, minusOne, past := pointer("x"), YMM(), YMM(), YMM()
	VMOVQ(Load(Param("last"), GP64()), last.AsX())
	VPBROADCASTQ(last.AsX(), last)
	VPXOR(past, past, past)
	VPCMPEQQ(past, past, minusOne)
	each(4, func(i Register) {
		v := YMM()
		VMOVDQU(at(x, i, 8), v)
		VPSUBQ(minusOne, v, v)
		VMOVDQU(v, at(x, i, 8))
		VPCMPGTQ(last, v, v)
		VPOR(v, past, past)
	})
	returnIfZero(past)
}

func copyWhere() {
	kernel("copyWhereAVX2", "func(dst, src *float64, mask *bool, n int)")
	dst, src, mask := pointer("dst"), pointer("src"), pointer("mask")
	each(4, func(i Register) {
		chosen, v := YMM(), YMM()
		VPMOVZXBQ(at(mask, i, 1), chosen)
		VPSLLQ(U8(63), chosen, chosen)
		VMOVUPD(at(dst, i, 8), v)
		VBLENDVPD(chosen, at(src, i, 8), v, v)
		VMOVUPD(v, at(dst, i, 8))
	})
	finish()
}

func narrow() {
	kernel("narrowAVX2", "func(dst *float32, src *int64, n int) bool")
	dst, src, high := pointer("dst"), pointer("src"), YMM()
	VPXOR(high, high, high)
	each(8, func(i Register) {
		first, second, v := YMM(), YMM(), YMM()
		VMOVDQU(at(src, i, 8), first)
		VMOVDQU(at(src, i, 8).Offset(32), second)
		VSHUFPS(U8(0x88), second, first, v)
		VPERMPD(U8(0xd8), v, v)
		VCVTDQ2PS(v, v)
		VMOVUPS(v, at(dst, i, 4))
		VPOR(first, second, first)
		VPOR(first, high, high)
	})
	VPSRLQ(U8(31), high, high)
	returnIfZero(high)
}

func widen() {
	kernel("widenAVX2", "func(dst *int64, src *float32, n int)")
	dst, src := pointer("dst"), pointer("src")
	each(4, func(i Register) {
		v := YMM()
		VCVTTPS2DQ(at(src, i, 4), v.AsX())
		VPMOVSXDQ(v.AsX(), v)
		VMOVDQU(v, at(dst, i, 8))
	})
	finish()
}

func counts() {
	kernel("countsAVX2", "func(x *float32, n int, high *[8]float32) bool")
	x, high, zero, bad := pointer("x"), YMM(), YMM(), YMM()
	VMOVUPS(Mem{Base: pointer("high")}, high)
	VPXOR(zero, zero, zero)
	VPXOR(bad, bad, bad)
	each(8, func(i Register) {
		const floor, notEqual = 9, 4
		v := YMM()
		VROUNDPS(U8(floor), at(x, i, 4), v)
		VMAXPS(zero, v, v)
		VMINPS(high, v, v)
		VCMPPS(U8(notEqual), at(x, i, 4), v, v)
		VPOR(v, bad, bad)
	})
	returnIfZero(bad)
}

func returnIfZero(v VecVirtual) {
	ok := GP8()
	VPTEST(v, v)
	SETEQ(ok)
	Store(ok, ReturnIndex(0))
	finish()
}
