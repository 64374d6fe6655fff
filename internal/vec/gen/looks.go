package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func charge() {
	kernel("chargeAVX2", "func(fees *float64, paid *bool, shares *float64, n int, price float64)")
	fees, paid, shares, price := pointer("fees"), pointer("paid"), pointer("shares"), spread("price", double)
	zero := YMM()
	VPXOR(zero, zero, zero)
	each(4, func(i Register) {
		const less = 1
		fee, above, bits := YMM(), YMM(), GP32()
		VMULPD(at(shares, i, 8), price, fee)
		VMOVUPD(fee, at(fees, i, 8))
		VCMPPD(U8(less), at(shares, i, 8), zero, above)
		VMOVMSKPD(above, bits)
		// The product puts bit k at the bottom of byte k.
		IMUL3L(U32(0x00204081), bits, bits)
		ANDL(U32(0x01010101), bits)
		MOVL(bits, at(paid, i, 1))
	})
	finish()
}

func net() {
	kernel("netAVX2", "func(dst, earned, cost *float64, n int, bonus float64)")
	dst, earned, cost, bonus := pointer("dst"), pointer("earned"), pointer("cost"), spread("bonus", double)
	each(4, func(i Register) {
		v := YMM()
		VSUBPD(at(cost, i, 8), bonus, v)
		VADDPD(at(earned, i, 8), v, v)
		VMOVUPD(v, at(dst, i, 8))
	})
	finish()
}

func age() {
	kernel("ageAVX2", "func(age *float64, renewed *bool, n int, one, fresh, oldest float64)")
	ages, renewed := pointer("age"), pointer("renewed")
	one, fresh, oldest := spread("one", double), spread("fresh", double), spread("oldest", double)
	each(4, func(i Register) {
		chosen, v := YMM(), YMM()
		VPMOVZXBQ(at(renewed, i, 1), chosen)
		VPSLLQ(U8(63), chosen, chosen)
		VADDPD(at(ages, i, 8), one, v)
		VMINPD(oldest, v, v)
		VBLENDVPD(chosen, fresh, v, v)
		VMOVUPD(v, at(ages, i, 8))
	})
	finish()
}

func reaches() {
	kernel("reachesAVX2", "func(dst *float64, x *float32, n int, threshold, one float64)")
	dst, x := pointer("dst"), pointer("x")
	threshold, one := spread("threshold", double), spread("one", double)
	each(4, func(i Register) {
		const atMost = 2
		v := YMM()
		VCVTPS2PD(at(x, i, 4), v)
		VCMPPD(U8(atMost), v, threshold, v)
		VANDPD(one, v, v)
		VMOVUPD(v, at(dst, i, 8))
	})
	finish()
}
