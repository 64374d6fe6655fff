package vec

import (
	"math"
	"slices"
)

// Gaps returns the least and the greatest of x[i] - y[i]. They must be finite.
func Gaps(x, y []float64) (low, high float64) {
	y = y[:len(x)]
	low, high = math.Inf(1), math.Inf(-1)
	done := 0
	if accelerated && len(x) >= gapsBlock {
		done = len(x) - len(x)%gapsBlock
		var lows, highs [gapsBlock]float64
		for i := range lows {
			lows[i], highs[i] = low, high
		}
		gapsAVX2(&lows[0], &highs[0], &x[0], &y[0], done)
		low, high = slices.Min(lows[:]), slices.Max(highs[:])
	}
	for i := done; i < len(x); i++ {
		gap := x[i] - y[i]
		if gap < low {
			low = gap
		}
		if gap > high {
			high = gap
		}
	}
	return low, high
}

const gapsBlock = 8
