package measure

import (
	"cmp"
	"slices"
)

// mass is a weight on a state: a probability, or a count.
type mass struct {
	state  int
	weight float64
}

func add(masses []mass, state int, weight float64) []mass {
	if i := slices.IndexFunc(masses, func(m mass) bool { return m.state == state }); i >= 0 {
		masses[i].weight += weight
		return masses
	}
	return append(masses, mass{state, weight})
}

func heaviest(masses []mass) int {
	return slices.MaxFunc(masses, func(a, b mass) int { return cmp.Compare(a.weight, b.weight) }).state
}
