package tabular

import (
	"slices"
	"sync"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/footprint"
)

// The limits of a model that a user writes.
const (
	MaxStates = 1_000_000
	// MaxRows bounds states times actions.
	MaxRows = 1 << 22
	// MaxValues counts an alias or a wildcard as all that it stands for.
	MaxValues = 1 << 24
	// LargestNumber keeps sums of rewards finite.
	LargestNumber = 1e100
)

// DefaultMaxTicks is the time limit of a model that a user writes.
const DefaultMaxTicks = 200

// CheckSize refuses a model above the limits, which its file declares on the given line.
func CheckSize(states, actions, line int) error {
	if states > MaxStates || states*actions > MaxRows {
		return gym.Errorf(ModelTooLarge, "line %d: a model may have %d states, and %d pairs of a state and an action",
			line, MaxStates, MaxRows)
	}
	return nil
}

// Reserve asks for what [New] takes at its peak, for a model of the given size.
func Reserve(reserve gym.Reserve, states, actions, outcomes int) error {
	// A slice that grows is held two and a half times over.
	const growth = 2.5
	unit := unitSizes()
	size := float64(states)*unit.state + float64(states*actions)*unit.row + float64(outcomes)*unit.outcome
	return reserve(int(growth * size))
}

// unitSizes are the bytes of a state, a row and an outcome, as measured on small models.
var unitSizes = sync.OnceValue(func() (unit struct{ state, row, outcome float64 }) {
	const n = 1024
	size := func(states, actions, outcomes int) float64 {
		header := Header{States: Numbered(states), Actions: make([]string, actions), Starts: StartIn(0, states)}
		row := slices.Repeat([]Outcome{{Probability: 1 / float64(outcomes)}}, outcomes)
		return float64(footprint.Of(New(header, func(int, int) []Outcome { return row })))
	}
	unit.outcome = size(1, 1, n) / n
	unit.row = size(n, 2, 0)/n - size(n, 1, 0)/n
	unit.state = size(n, 1, 0)/n - unit.row
	return unit
})
