// Package sense holds the rules for looking: full, noise, skip, interval and plan.
// Each fits any dynamics for which it means something.
package sense

import (
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/vec"
)

// All lists the rules.
func All() []gym.Sensing {
	return []gym.Sensing{
		{Name: "full", New: newFull},
		{Name: "noise", New: newNoise},
		{Name: "skip", New: newSkip},
		{Name: "interval", New: newInterval},
		{Name: "plan", New: newPlan},
	}
}

// exact is what most rules share: the control leads the action, and a look shows the truth.
type exact struct {
	sight gym.Sight
	// controls is the number of fields in a control.
	controls int
}

func newExact(world gym.Description, added ...gym.Field) exact {
	return exact{gym.Sight{Action: world.Control.With(added...), Observation: world.Observation}, world.Control.Width()}
}

func (e *exact) Describe() gym.Sight { return e.sight }

func (e *exact) Control(d *gym.Decision, _ int) [][]float32 { return d.Action[:e.controls] }

func (e *exact) Sense(d *gym.Decision, truth, seen gym.State) {
	for v := range truth {
		vec.CopyWhere(seen[v], truth[v], d.Looked)
	}
}

// field is the continuous field if the control is continuous, else one of count values.
func field(world gym.Description, role gym.Role, low, high float32, count int) gym.Field {
	if !world.Control.Continuous() {
		low, high = 0, float32(count-1)
	}
	return gym.Field{Name: string(role), Low: low, High: high, Role: role}
}
