package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// gaps lowers 8 lows and raises 8 highs to cover the differences of x and y.
func gaps() {
	kernel("gapsAVX2", "func(lows, highs, x, y *float64, n int)")
	lows, highs, x, y := pointer("lows"), pointer("highs"), pointer("x"), pointer("y")
	low, high := []VecVirtual{YMM(), YMM()}, []VecVirtual{YMM(), YMM()}
	for v := range low {
		VMOVUPD(Mem{Base: lows, Disp: 32 * v}, low[v])
		VMOVUPD(Mem{Base: highs, Disp: 32 * v}, high[v])
	}
	each(8, func(i Register) {
		for v := range low {
			gap := YMM()
			VMOVUPD(at(x, i, 8).Offset(32*v), gap)
			VSUBPD(at(y, i, 8).Offset(32*v), gap, gap)
			VMINPD(gap, low[v], low[v])
			VMAXPD(gap, high[v], high[v])
		}
	})
	for v := range low {
		VMOVUPD(low[v], Mem{Base: lows, Disp: 32 * v})
		VMOVUPD(high[v], Mem{Base: highs, Disp: 32 * v})
	}
	finish()
}

// race takes one round of entries into the best and second best so far.
func race() {
	kernel("raceAVX2", "func(best, second, leaders, entries *float64, n int, number float64)")
	best, second, leaders, entries := pointer("best"), pointer("second"), pointer("leaders"), pointer("entries")
	number := spread("number", double)
	each(4, func(i Register) {
		entry, high, low, leads, leader := YMM(), YMM(), YMM(), YMM(), YMM()
		VMOVUPD(at(entries, i, 8), entry)
		VMOVUPD(at(best, i, 8), high)
		const lessThan = 1
		VCMPPD(U8(lessThan), entry, high, leads)
		VMOVUPD(at(leaders, i, 8), leader)
		VBLENDVPD(leads, number, leader, leader)
		VMOVUPD(leader, at(leaders, i, 8))
		VMINPD(entry, high, low)
		VMAXPD(at(second, i, 8), low, low)
		VMOVUPD(low, at(second, i, 8))
		VMAXPD(entry, high, high)
		VMOVUPD(high, at(best, i, 8))
	})
	finish()
}
