package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func sinCos() {
	kernel("sinCosAVX2", "func(sin, cos, x *float64, n int, table *[4]float64)")
	sin, cos, x := pointer("sin"), pointer("cos"), pointer("x")
	table := constants{Mem{Base: pointer("table")}}
	each(4, func(i Register) {
		r, quadrant, turns, z := YMM(), YMM(), YMM(), YMM()
		VMOVUPD(at(x, i, 8), r)
		rounder := table.take()
		VMOVUPD(rounder, quadrant)
		VFMADD231PD(table.take(), r, quadrant)
		VSUBPD(rounder, quadrant, turns)
		for range 3 {
			VFNMADD231PD(table.take(), turns, r)
		}
		VMULPD(r, r, z)
		series := func(terms int) VecVirtual {
			sum := YMM()
			VMOVUPD(table.take(), sum)
			for range terms - 1 {
				VFMADD213PD(table.take(), z, sum)
			}
			return sum
		}
		s, cube := series(7), YMM()
		VMULPD(r, z, cube)
		VFMADD213PD(r, cube, s)
		c := series(9)

		odd, sign, sine, cosine := YMM(), YMM(), YMM(), YMM()
		VPSLLQ(U8(63), quadrant, odd)
		VBLENDVPD(odd, c, s, sine)
		VBLENDVPD(odd, s, c, cosine)
		VPSLLQ(U8(62), quadrant, sign)
		VPAND(table.take(), sign, sign)
		VPXOR(sign, sine, sine)
		VPXOR(odd, sign, sign)
		VPXOR(sign, cosine, cosine)
		VMOVUPD(sine, at(sin, i, 8))
		VMOVUPD(cosine, at(cos, i, 8))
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
	ok := GP8()
	VPTEST(bad, bad)
	SETEQ(ok)
	Store(ok, ReturnIndex(0))
	finish()
}

func clip() {
	kernel("clipAVX2", "func(dst, src *float32, n int, low, high float32)")
	dst, src, low, high := pointer("dst"), pointer("src"), broadcast("low"), broadcast("high")
	each(8, func(i Register) {
		v := YMM()
		VMAXPS(at(src, i, 4), low, v)
		VMINPS(v, high, v)
		VMOVUPS(v, at(dst, i, 4))
	})
	finish()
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
