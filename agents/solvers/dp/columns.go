package dp

// Columns is a solution's first decisions as arrays by state.
type Columns struct {
	// States is nil if they are numbered.
	States  []string
	Actions []any
	// A state's controls are Controls[First[state]:First[state+1]].
	First, Controls []int32
	// Intervals has -1 for never.
	Intervals []int32
}

// Columns holds what [Solution.States] does, without an object for each state.
func (s *Solution) Columns() Columns {
	states := len(s.Values)
	c := Columns{Actions: Labels(s.header.Actions), First: make([]int32, states+1), Controls: make([]int32, 0, states), Intervals: make([]int32, states)}
	if !areNumbered(s.header.States) {
		c.States = s.header.States
	}
	for state, choice := range s.First() {
		for tick := range s.listed(choice) {
			c.Controls = append(c.Controls, choice.Control(tick))
		}
		c.First[state+1] = int32(len(c.Controls))
		c.Intervals[state] = int32(choice.Ticks)
		if choice.Ticks == Never {
			c.Intervals[state] = -1
		}
	}
	return c
}
