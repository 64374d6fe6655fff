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

// addInOrder is add for a long list, which it keeps in order of state. It searches from the end, where most arrive.
func addInOrder(masses []mass, state int, weight float64) []mass {
	i := len(masses)
	for i > 0 && masses[i-1].state > state {
		i--
	}
	if i > 0 && masses[i-1].state == state {
		masses[i-1].weight += weight
		return masses
	}
	return slices.Insert(masses, i, mass{state, weight})
}

func total(masses []mass) (sum float64) {
	for _, m := range masses {
		sum += m.weight
	}
	return sum
}

func expect(masses []mass, values []float64) (sum float64) {
	for _, m := range masses {
		sum += m.weight * values[m.state]
	}
	return sum
}
