package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// panelRow is the bytes of one row of a panel.
const panelRow = 256

// leaders scores each panel's columns by folding their weighted rows, and keeps each lane's best.
// If divides is set, the score is the panel's last row over that result.
func leaders(name string, set instructionSet, fold func(...Op), divides bool) {
	kernel(name+set.name, "func(scores *[64]float32, places *[64]int32, table *float32, panels, stride int, picks *int32, weights *float32, n int)")
	scores, places, panel := pointer("scores"), pointer("places"), pointer("table")
	picks, weights, panelBytes := pointer("picks"), pointer("weights"), stride("stride")
	panels, n, place := Load(Param("panels"), GP64()), Load(Param("n"), GP64()), GP64()
	XORQ(place, place)
	Label("panel")
	results, k := zeros(set, 1, panelRow/set.bytes)[0], GP64()
	XORQ(k, k)
	Label("row")
	offset, weight := GP64(), set.vector()
	MOVLQSX(at(picks, k, 4), offset)
	SHLQ(U8(8), offset)
	VBROADCASTSS(at(weights, k, 4), weight)
	for v, result := range results {
		term := set.vector()
		VMULPS(at(panel, offset, 1).Offset(v*set.bytes), weight, term)
		fold(term, result, result)
	}
	INCQ(k)
	CMPQ(k, n)
	JL(LabelRef("row"))

	ADDQ(panelBytes, panel)
	here := set.vector()
	VMOVQ(place, here.AsX())
	VPBROADCASTD(here.AsX(), here)
	for v, result := range results {
		if divides {
			last := set.vector()
			VMOVUPS(Mem{Base: panel, Disp: v*set.bytes - panelRow}, last)
			VDIVPS(result, last, result)
		}
		keepGreater(set, result, here, Mem{Base: scores, Disp: v * set.bytes}, Mem{Base: places, Disp: v * set.bytes})
	}
	INCQ(place)
	CMPQ(place, panels)
	JL(LabelRef("panel"))
	finish()
}

// keepGreater stores a score and its place in the lanes where it beats the stored one. NaN beats nothing.
func keepGreater(set instructionSet, score, place VecVirtual, storedScore, storedPlace Mem) {
	const greater = 0x1e
	oldScore, oldPlace := set.vector(), set.vector()
	VMOVUPS(storedScore, oldScore)
	VMOVUPS(storedPlace, oldPlace)
	if set.bytes == 64 {
		VCMPPS(U8(greater), oldScore, score, K1)
		VBLENDMPS(score, oldScore, K1, oldScore)
		VBLENDMPS(place, oldPlace, K1, oldPlace)
	} else {
		beats := set.vector()
		VCMPPS(U8(greater), oldScore, score, beats)
		VBLENDVPS(beats, score, oldScore, oldScore)
		VBLENDVPS(beats, place, oldPlace, oldPlace)
	}
	VMOVUPS(oldScore, storedScore)
	VMOVUPS(oldPlace, storedPlace)
}
