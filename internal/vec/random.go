package vec

import (
	"math"

	"github.com/peekgym/peekgym/internal/rng"
)

var signedTable = spread([]float64{
	math.Float64frombits(rng.Increment), math.Float64frombits(rng.FirstMixer), math.Float64frombits(rng.SecondMixer), 0x1p-52,
})

// Jitter adds to x[i] a draw from streams[i], spread evenly within scale times widths[i] of 0.
func Jitter(x, widths []float64, streams []rng.Stream, scale float64) {
	widths, streams = widths[:len(x)], streams[:len(x)]
	n := 0
	if wide && len(x) >= 8 {
		n = whole(len(x), 8)
		jitterAVX512(&x[0], &widths[0], (*uint64)(&streams[0]), n, scale, &signedTable[0])
	}
	for i := n; i < len(x); i++ {
		x[i] += float64(scale * widths[i] * streams[i].Signed())
	}
}
