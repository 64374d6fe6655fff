package pomdp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// vanishing is a mass that changes no digit of any value. Leaving it out keeps the arithmetic off subnormal numbers.
const vanishing = 1e-60

// belief has the masses of some of a layer's states, which ascend.
type belief struct {
	states []int32
	masses []float64
}

// certain is the belief of a layer that has one state.
func certain() belief { return belief{[]int32{0}, []float64{1}} }

func even(states int) belief {
	var b belief
	for state := range int32(states) {
		b.add(state, 1/float64(states))
	}
	return b
}

func (b *belief) add(state int32, mass float64) {
	b.states = append(b.states, state)
	b.masses = append(b.masses, mass)
}

// gather sets the belief to the masses of a vector, as they are.
func (b *belief) gather(masses []float64) {
	b.states, b.masses = b.states[:0], b.masses[:0]
	for state, mass := range masses {
		if math.Abs(mass) > vanishing {
			b.add(int32(state), mass)
		}
	}
}

// normalised is the belief in proportion to some masses. It has no states if they are nothing.
func normalised(masses []float64) (b belief) {
	for state, mass := range masses {
		if mass > vanishing {
			b.add(int32(state), mass)
		}
	}
	b.scale(1 / floats.Sum(b.masses))
	return b
}

func (b *belief) scale(factor float64) {
	for i := range b.masses {
		b.masses[i] *= factor
	}
}

func (b belief) clone() belief { return belief{slices.Clone(b.states), slices.Clone(b.masses)} }

// mean weighs values that are given by state.
func (b belief) mean(values []float64) float64 {
	sum, masses := 0.0, b.masses[:len(b.states)]
	for i, state := range b.states {
		sum += masses[i] * values[state]
	}
	return sum
}
