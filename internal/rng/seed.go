package rng

import (
	"math/big"
	"math/bits"
)

// hasher is the multiplicative hash of NumPy's SeedSequence; its key moves on with each use.
type hasher struct{ key, step uint32 }

func (h *hasher) hash(value uint32) uint32 {
	value ^= h.key
	h.key *= h.step
	value *= h.key
	return value ^ value>>16
}

func mix(x, y uint32) uint32 {
	value := 0xca01f9dd*x - 0x4973f715*y
	return value ^ value>>16
}

// expand returns SeedSequence(seed).generate_state(5, uint64).
func expand(seed *big.Int) (words [5]uint64) {
	var pool [4]uint32
	in := hasher{0x43b0d7e5, 0x931e8875}
	for i := range pool {
		pool[i] = in.hash(digit(seed, i))
	}
	for from := range pool {
		for to := range pool {
			if from != to {
				pool[to] = mix(pool[to], in.hash(pool[from]))
			}
		}
	}
	for i := len(pool); 32*i < seed.BitLen(); i++ {
		for to := range pool {
			pool[to] = mix(pool[to], in.hash(digit(seed, i)))
		}
	}
	out := hasher{0x8b51f9dd, 0x58f38ded}
	for i := range 2 * len(words) {
		words[i/2] |= uint64(out.hash(pool[i%len(pool)])) << (i % 2 * 32)
	}
	return words
}

// digit returns the seed's i-th digit in base 2³², lowest first.
func digit(seed *big.Int, i int) uint32 {
	word, shift := 32*i/bits.UintSize, 32*i%bits.UintSize
	if word >= len(seed.Bits()) {
		return 0
	}
	return uint32(seed.Bits()[word] >> shift)
}
