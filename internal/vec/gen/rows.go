package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// someRows multiplies listed rows of a compressed matrix. It gains on its twin only by checking no bounds.
func someRows() {
	kernel("someRowsAVX2", "func(dst, base, weights, x *float64, rows, first, picks *int32, n int, factor float64)")
	dst, base, weights, x := pointer("dst"), pointer("base"), pointer("weights"), pointer("x")
	rows, first, picks := pointer("rows"), pointer("first"), pointer("picks")
	factor := Load(Param("factor"), XMM())
	each(1, func(i Register) {
		row, k, end, pick, sum, term := GP64(), GP64(), GP64(), GP64(), XMM(), XMM()
		MOVLQSX(at(rows, i, 4), row)
		MOVLQSX(at(first, row, 4), k)
		MOVLQSX(at(first, row, 4).Offset(4), end)
		VXORPD(sum, sum, sum)
		upTo(k, end, 1, func() {
			MOVLQSX(at(picks, k, 4), pick)
			VMOVSD(at(weights, k, 8), term)
			VMULSD(at(x, pick, 8), term, term)
			VADDSD(term, sum, sum)
		})
		VMULSD(factor, sum, sum)
		VADDSD(at(base, row, 8), sum, sum)
		VMOVSD(sum, at(dst, i, 8))
	})
	finish()
}

// quads loads its four values one by one, since on many processors a gather is slower.
func quads() {
	kernel("quadsAVX2", "func(dst, base, x *float64, first *int, columns *int32, n int)")
	const columnBytes, weightsAt = 48, 16
	dst, base, x, first, columns := pointer("dst"), pointer("base"), pointer("x"), pointer("first"), pointer("columns")
	each(1, func(quad Register) {
		k, end, sums := GP64(), GP64(), YMM()
		IMUL3Q(U8(columnBytes), at(first, quad, 8), k)
		IMUL3Q(U8(columnBytes), at(first, quad, 8).Offset(8), end)
		VMOVUPD(Mem{Base: base}, sums)
		upTo(k, end, columnBytes, func() {
			halves := []VecVirtual{YMM(), YMM()}
			for h, half := range halves {
				even, odd := GP64(), GP64()
				MOVLQSX(at(columns, k, 1).Offset(8*h), even)
				MOVLQSX(at(columns, k, 1).Offset(8*h+4), odd)
				VMOVSD(at(x, even, 8), half.AsX())
				VMOVHPD(at(x, odd, 8), half.AsX(), half.AsX())
			}
			terms := halves[0]
			VINSERTF128(U8(1), halves[1].AsX(), terms, terms)
			VMULPD(at(columns, k, 1).Offset(weightsAt), terms, terms)
			VADDPD(terms, sums, sums)
		})
		VMOVUPD(sums, Mem{Base: dst})
		ADDQ(U8(32), base)
		ADDQ(U8(32), dst)
	})
	finish()
}

// upTo runs body while k, which rises by step, is below end.
func upTo(k, end Register, step uint8, body func()) {
	CMPQ(k, end)
	JGE(LabelRef("done"))
	Label("inner")
	body()
	ADDQ(U8(step), k)
	CMPQ(k, end)
	JL(LabelRef("inner"))
	Label("done")
}
