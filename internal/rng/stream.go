package rng

import "math/rand/v2"

// Stream is SplitMix64: eight bytes a lane, and a nanosecond a draw.
type Stream uint64

// The constants of SplitMix64, which vector kernels need too.
const (
	Increment   = 0x9e3779b97f4a7c15
	FirstMixer  = 0xbf58476d1ce4e5b9
	SecondMixer = 0x94d049bb133111eb
)

// Uint64 returns the next 64 bits.
func (s *Stream) Uint64() uint64 {
	*s += Increment
	z := uint64(*s)
	z = (z ^ z>>30) * FirstMixer
	z = (z ^ z>>27) * SecondMixer
	return z ^ z>>31
}

// Float64 draws from [0, 1).
func (s *Stream) Float64() float64 { return unit(s.Uint64()) }

// Below draws evenly from 0 to n-1. n must be above 0.
func (s *Stream) Below(n int) int { return rand.New(s).IntN(n) }

// Normal draws from the standard normal distribution.
func (s *Stream) Normal() float64 { return rand.New(s).NormFloat64() }

// Split starts a new stream from this one.
func (s *Stream) Split() Stream { return Stream(s.Uint64()) }

// Signed draws from [-1, 1).
func (s *Stream) Signed() float64 { return float64(int64(s.Uint64())>>11) * 0x1p-52 }
