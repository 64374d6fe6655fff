//go:build !amd64 || purego

package vec

var accelerated, wide bool

// The kernels are never called here: they only let the callers compile.
var (
	sinCosAVX2, sinCosAVX512       func(sin, cos, x *float64, n int, table *[8]float64)
	interleaveAVX2                 func(dst *float32, width int, a, b, c, d *float64, n int)
	productAVX2, productAVX512     func(c *float32, cRow int, a *float32, aRow, aColumn int, b *float32, bRow, k, n int)
	dotsAVX2, dotsAVX512           func(c *float32, cRow int, a *float32, aRow int, b *float32, bRow, n int)
	tanhAVX2, tanhAVX512           func(x *float32, n int, table *[16]float32)
	tanhSlopeAVX2, tanhSlopeAVX512 func(dx, y *float32, n int)
	mixAVX2, mixAVX512             func(dst, rows *[8]float64, picks *int32, weights *float64, n int)
	stencilAVX2, stencilAVX512     func(dst, x, weights *float64, offsets *int, count, n int)
	gapsAVX2                       func(lows, highs, x, y *float64, n int)
	raceAVX2                       func(best, second, leaders, entries *float64, n int, number float64)
	someRowsAVX2                   func(dst, base, weights, x *float64, rows, first, picks *int32, n int, factor float64)
	quadsAVX2                      func(dst, base, x *float64, first *int, columns *int32, n int)
	narrowAVX2                     func(dst *float32, src *int64, n int) bool
	widenAVX2                      func(dst *int64, src *float32, n int)
	countsAVX2                     func(x *float32, n int, high *[8]float32) bool
	unzipAVX2                      func(even, odd, src *float32, n int)
	finiteAVX2                     func(x *float32, n int) bool
	clip64AVX2                     func(x *float64, n int, low, high float64)
	wrapAVX2                       func(dst, x *float64, n int, period, inverse float64)
	advanceAVX2                    func(x, rate *float64, n int, step float64)
	incrementAVX2                  func(x *int64, n int, last int64) bool
	clip32AVX2                     func(x *float32, n int, low, high float32)
	copyWhereAVX2                  func(dst, src *float64, mask *bool, n int)
	chargeAVX2                     func(fees *float64, paid *bool, shares *float64, n int, price float64)
	jitterAVX512                   func(x, widths *float64, streams *uint64, n int, scale float64, table *[8]float64)
	netAVX2                        func(dst, earned, cost *float64, n int, bonus float64)
	ageAVX2                        func(age *float64, renewed *bool, n int, one, fresh, oldest float64)
	reachesAVX2                    func(dst *float64, x *float32, n int, threshold, one float64)

	leadSumsAVX2, leadSumsAVX512, leadRatiosAVX2, leadRatiosAVX512 func(
		scores *[64]float32, places *[64]int32, table *float32, panels, stride int, picks *int32, weights *float32, n int)
)
