// Package rng holds the random streams of a lane: NumPy's generator, so that
// episodes start where Gymnasium's do, and a smaller one for noise.
package rng

import (
	"math/big"
	"math/bits"
)

// PCG is NumPy's PCG64: a 128-bit linear congruential generator with XSL-RR output.
type PCG struct{ High, Low, IncrementHigh, IncrementLow uint64 }

// Seed returns the generator of numpy.random.default_rng(seed), and an
// unrelated Stream from the same seed. The seed must not be negative.
func Seed(seed *big.Int) (PCG, Stream) {
	words := expand(seed)
	p := PCG{IncrementHigh: words[2]<<1 | words[3]>>63, IncrementLow: words[3]<<1 | 1}
	p.Uint64()
	p.add(words[0], words[1])
	p.Uint64()
	return p, Stream(words[4])
}

func (p *PCG) add(high, low uint64) {
	var carry uint64
	p.Low, carry = bits.Add64(p.Low, low, 0)
	p.High += high + carry
}

// Uint64 returns the next 64 bits.
func (p *PCG) Uint64() uint64 {
	const multiplierHigh, multiplierLow = 2549297995355413924, 4865540595714422341
	high, low := bits.Mul64(p.Low, multiplierLow)
	p.High, p.Low = high+p.High*multiplierLow+p.Low*multiplierHigh, low
	p.add(p.IncrementHigh, p.IncrementLow)
	return bits.RotateLeft64(p.High^p.Low, -int(p.High>>58))
}

// Uniform draws from [low, high) as NumPy's Generator.uniform does.
func (p *PCG) Uniform(low, high float64) float64 {
	return low + float64((high-low)*unit(p.Uint64()))
}

func unit(word uint64) float64 { return float64(int64(word>>11)) * 0x1p-53 }
