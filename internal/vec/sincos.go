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
	sin, cos = math.FMA(horner(sineSeries, z), r*z, r), horner(cosineSeries, z)
	if quadrant&1 != 0 {
		sin, cos = cos, -sin
	}
	if quadrant&2 != 0 {
		sin, cos = -sin, -cos
	}
	return sin, cos
}

func horner(terms []float64, z float64) float64 {
	sum := terms[0]
	for _, term := range terms[1:] {
		sum = math.FMA(sum, z, term)
	}
	return sum
}
