package vec

import (
	"math"
	"slices"
)

// Adding rounder to a number leaves its nearest integer in the sum's low bits.
const rounder = 3 << 51

const signBit = 1 << 63

var (
	// A quarter turn as three terms, so that reducing a large angle loses nothing.
	quarterTurn = [...]float64{0x1.921fb54442d18p0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110}

	// Taylor series in r², highest power first: within an ulp for |r| <= π/4.
	sineSeries   = taylor(15, 3)
	cosineSeries = taylor(16, 0)

	sinCosTable = spread(slices.Concat([]float64{rounder, 2 / math.Pi}, quarterTurn[:],
		sineSeries, cosineSeries, []float64{math.Float64frombits(signBit)}))
)

func taylor(highest, lowest int) []float64 {
	var terms []float64
	factorial := 1.0
	for n := 0; n <= highest; n++ {
		factorial *= float64(max(n, 1))
		if n >= lowest && n%2 == lowest%2 {
			terms = append(terms, float64(1-n&2)/factorial)
		}
	}
	slices.Reverse(terms)
	return terms
}

func spread(values []float64) [][8]float64 {
	table := make([][8]float64, len(values))
	for i, v := range values {
		table[i] = [8]float64{v, v, v, v, v, v, v, v}
	}
	return table
}

// SinCos sets sin[i] and cos[i] from x[i], to about an ulp for |x| below 1e12.
func SinCos(sin, cos, x []float64) {
	sin, cos = sin[:len(x)], cos[:len(x)]
	n := 0
	if wide && len(x) >= 16 {
		n = whole(len(x), 16)
		sinCosAVX512(&sin[0], &cos[0], &x[0], n, &sinCosTable[0])
	}
	if more := whole(len(x)-n, 8); more > 0 {
		sinCosAVX2(&sin[n], &cos[n], &x[n], more, &sinCosTable[0])
		n += more
	}
	for i := n; i < len(x); i++ {
		sin[i], cos[i] = sinCos(x[i])
	}
}

func sinCos(x float64) (sin, cos float64) {
	rounded := math.FMA(x, 2/math.Pi, rounder)
	quadrant, turns := math.Float64bits(rounded), rounded-rounder
	r := x
	for _, part := range quarterTurn {
		r = math.FMA(-turns, part, r)
	}
	z := r * r
	sin, cos = series(z)
	sin = math.FMA(sin, r*z, r)
	if quadrant&1 != 0 {
		sin, cos = cos, -sin
	}
	if quadrant&2 != 0 {
		sin, cos = -sin, -cos
	}
	return sin, cos
}

// series sums both by Horner's rule. It is written out, since a loop costs a single lane more than the arithmetic.
func series(z float64) (sin, cos float64) {
	s, c := (*[7]float64)(sineSeries), (*[9]float64)(cosineSeries)
	sin = math.FMA(math.FMA(math.FMA(s[0], z, s[1]), z, s[2]), z, s[3])
	cos = math.FMA(math.FMA(math.FMA(math.FMA(c[0], z, c[1]), z, c[2]), z, c[3]), z, c[4])
	sin = math.FMA(math.FMA(math.FMA(sin, z, s[4]), z, s[5]), z, s[6])
	cos = math.FMA(math.FMA(math.FMA(math.FMA(cos, z, c[5]), z, c[6]), z, c[7]), z, c[8])
	return sin, cos
}
