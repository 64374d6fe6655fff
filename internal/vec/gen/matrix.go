package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// stride loads an argument that counts float32, as bytes.
func stride(name string) Register {
	r := Load(Param(name), GP64())
	SHLQ(U8(2), r)
	return r
}

// fourRows addresses rows 0 to 3 from a base. It returns a function, since the base moves.
func fourRows(name string) func(base Register, row int) Mem {
	one, three := stride(name), GP64()
	LEAQ(at(one, one, 2), three)
	return func(base Register, row int) Mem {
		return []Mem{{Base: base}, at(base, one, 1), at(base, one, 2), at(base, three, 1)}[row]
	}
}

func zeros(set instructionSet, rows, columns int) [][]VecVirtual {
	sums := make([][]VecVirtual, rows)
	for r := range sums {
		for range columns {
			v := set.vector()
			VXORPS(v, v, v)
			sums[r] = append(sums[r], v)
		}
	}
	return sums
}

// product multiplies four rows of a by b, a tile of half the registers at a time.
func product(set instructionSet) {
	kernel("product"+set.name, "func(c *float32, cRow int, a *float32, aRow, aColumn int, b *float32, bRow, k, n int)")
	across := set.bytes / 16
	aAt, cAt, aColumn, bRow := fourRows("aRow"), fourRows("cRow"), stride("aColumn"), stride("bRow")
	each(uint8(across*set.bytes/4), func(i Register) {
		sums, a, b, k := zeros(set, 4, across), pointer("a"), pointer("b"), Load(Param("k"), GP64())
		LEAQ(at(b, i, 4), b)
		Label("inner")
		row := make([]VecVirtual, across)
		for v := range row {
			row[v] = set.vector()
			VMOVUPS(Mem{Base: b, Disp: v * set.bytes}, row[v])
		}
		for r := range sums {
			factor := set.vector()
			VBROADCASTSS(aAt(a, r), factor)
			for v := range row {
				VFMADD231PS(row[v], factor, sums[r][v])
			}
		}
		ADDQ(aColumn, a)
		ADDQ(bRow, b)
		DECQ(k)
		JNZ(LabelRef("inner"))
		c := pointer("c")
		LEAQ(at(c, i, 4), c)
		for r := range sums {
			for v, sum := range sums[r] {
				VMOVUPS(sum, cAt(c, r).Offset(v*set.bytes))
			}
		}
	})
	finish()
}

// dots adds to a 4 by 4 tile of c the dot products of four rows of a with four of b.
func dots(set instructionSet) {
	kernel("dots"+set.name, "func(c *float32, cRow int, a *float32, aRow int, b *float32, bRow, n int)")
	aAt, bAt, cAt, rows := fourRows("aRow"), fourRows("bRow"), fourRows("cRow"), set.bytes/16
	for first := 0; first < 4; first += rows {
		sums, a, b, n := zeros(set, rows, 4), pointer("a"), pointer("b"), Load(Param("n"), GP64())
		loop := "rows" + string(rune('0'+first))
		Label(loop)
		left := make([]VecVirtual, rows)
		for r := range left {
			left[r] = set.vector()
			VMOVUPS(aAt(a, first+r), left[r])
		}
		for column := range 4 {
			right := set.vector()
			VMOVUPS(bAt(b, column), right)
			for r := range left {
				VFMADD231PS(right, left[r], sums[r][column])
			}
		}
		ADDQ(U8(set.bytes), a)
		ADDQ(U8(set.bytes), b)
		SUBQ(U8(set.bytes/4), n)
		JG(LabelRef(loop))
		c := pointer("c")
		for r, s := range sums {
			addAcross(set, s, cAt(c, first+r))
		}
	}
	finish()
}

// addAcross adds the sums of four vectors to four floats in memory.
func addAcross(set instructionSet, s []VecVirtual, dst Mem) {
	fold := func(low, high func(...Op), x, y VecVirtual) {
		t := set.vector()
		high(y, x, t)
		low(y, x, x)
		VADDPS(t, x, x)
	}
	fold(VUNPCKLPS, VUNPCKHPS, s[0], s[1])
	fold(VUNPCKLPS, VUNPCKHPS, s[2], s[3])
	fold(VUNPCKLPD, VUNPCKHPD, s[0], s[2])
	half := YMM()
	if set.bytes == 64 {
		VEXTRACTF32X8(U8(1), s[0], half)
		VADDPS(half, s[0].AsY(), s[0].AsY())
		VEXTRACTF32X4(U8(1), s[0].AsY(), half.AsX())
	} else {
		VEXTRACTF128(U8(1), s[0], half.AsX())
	}
	VADDPS(half.AsX(), s[0].AsX(), half.AsX())
	VADDPS(dst, half.AsX(), half.AsX())
	VMOVUPS(half.AsX(), dst)
}

func tanh(set instructionSet) {
	kernel("tanh"+set.name, "func(x *float32, n int, table *[16]float32)")
	x, table := pointer("x"), constants{Mem{Base: pointer("table")}}
	each(uint8(set.bytes/4), func(i Register) {
		v, z := set.vector(), set.vector()
		VMOVUPS(table.take(), v)
		VMAXPS(at(x, i, 4), v, v)
		VMOVUPS(table.take(), z)
		VMINPS(v, z, v)
		VMULPS(v, v, z)
		var ratio [2]VecVirtual
		for k := range ratio {
			ratio[k] = set.vector()
			VMOVUPS(table.take(), ratio[k])
			for range 6 {
				VFMADD213PS(table.take(), z, ratio[k])
			}
		}
		VMULPS(v, ratio[0], v)
		VDIVPS(ratio[1], v, v)
		VMOVUPS(v, at(x, i, 4))
	})
	finish()
}

func tanhSlope(set instructionSet) {
	kernel("tanhSlope"+set.name, "func(dx, y *float32, n int)")
	dx, y := pointer("dx"), pointer("y")
	each(uint8(set.bytes/4), func(i Register) {
		d, square := set.vector(), set.vector()
		VMOVUPS(at(dx, i, 4), d)
		VMOVUPS(at(y, i, 4), square)
		VMULPS(square, square, square)
		VFNMADD231PS(square, d, d)
		VMOVUPS(d, at(dx, i, 4))
	})
	finish()
}
