package vec

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Beyond tanhLimit, tanh is 1 to within float32's rounding.
const tanhLimit = 8

var (
	tanhAbove, tanhBelow = lambert(13)

	tanhTable = func() (table [][16]float32) {
		for _, x := range slices.Concat([]float64{-tanhLimit, tanhLimit}, tanhAbove, tanhBelow) {
			table = append(table, [16]float32(slices.Repeat([]float32{float32(x)}, 16)))
		}
		return table
	}()
)

// lambert cuts tanh(x)/x = 1/(1 + x²/(3 + x²/(5 + ...))) at the given depth,
// and returns it as a ratio of polynomials in x², highest power first.
func lambert(depth int) (above, below []float64) {
	above, below = make([]float64, depth/2+1), make([]float64, depth/2+1)
	below[len(below)-1] = 1
	for k := depth; k >= 1; k-- {
		next := append(slices.Clone(above[1:]), 0)
		floats.AddScaled(next, float64(2*k-1), below)
		above, below = below, next
	}
	return above, below
}

// Tanh replaces each of x with its hyperbolic tangent, to within 5e-7.
func Tanh(x []float32) {
	n := whole(len(x), Lanes)
	if n > 0 && wide {
		tanhAVX512(&x[0], n, &tanhTable[0])
	} else if n > 0 {
		tanhAVX2(&x[0], n, &tanhTable[0])
	}
	for i := n; i < len(x); i++ {
		v := float64(min(max(x[i], -tanhLimit), tanhLimit))
		x[i] = float32(v * horner(tanhAbove, v*v) / horner(tanhBelow, v*v))
	}
}

// TanhSlope multiplies each of dx by the slope of tanh where its value is y.
func TanhSlope(dx, y []float32) {
	y = y[:len(dx)]
	n := whole(len(dx), Lanes)
	if n > 0 && wide {
		tanhSlopeAVX512(&dx[0], &y[0], n)
	} else if n > 0 {
		tanhSlopeAVX2(&dx[0], &y[0], n)
	}
	for i := n; i < len(dx); i++ {
		dx[i] -= dx[i] * (y[i] * y[i])
	}
}

func horner(terms []float64, z float64) float64 {
	sum := terms[0]
	for _, term := range terms[1:] {
		sum = math.FMA(sum, z, term)
	}
	return sum
}
