// Package pomdp plans on beliefs. It narrows two certified bounds for as long as it is allowed:
// the exact value of a finite controller, and a value that no policy can pass.
//
// What the agent knows for certain is split off first, so that a belief ranges only over a layer:
// the states that it can confuse with one another, in one phase of the episode.
package pomdp

import (
	"math"

	"github.com/peekgym/peekgym/gym/tabular"
)

// Model is a partially observed decision process.
type Model struct {
	// Tables has one table for each control.
	Tables   []tabular.Table
	Discount float64
	Effects  []Effect
	// An episode begins in the first phase. At discount 1, every move must lead to a later stage.
	Phases []Phase
	Starts []float64
	// AtReset is what is read before the first move.
	AtReset *tabular.Readings
}

// Effect is a tick of one control, and what is read after it.
type Effect struct {
	Control int
	// Readings has a row for each state that follows.
	Readings *tabular.Readings
}

func (e Effect) row(state int32) (readings []int32, chances []float64) {
	first := e.Readings.First[state:][:2]
	return e.Readings.Reading[first[0]:first[1]], e.Readings.Chance[first[0]:first[1]]
}

// Phase is what an agent knows from its own moves alone, such as the ticks and the looks that are left.
type Phase struct {
	Moves []Move
	// Stage is the ticks played, under a time limit, and otherwise 0.
	Stage int
}

// Move is a choice in a phase.
type Move struct {
	Effect int
	// Reward is added to the control's own.
	Reward float64
	// Next is a phase, or End.
	Next int
}

// End follows the last move of an episode.
const End = -1

// reset is the control and the effect that lead from before the episode to its start.
const reset = -1

func (m *Model) effect(number int) Effect {
	if number == reset {
		return Effect{reset, m.AtReset}
	}
	return m.Effects[number]
}

// outcomes visits the states in which the episode may go on after a control, with their discounted chances.
func (m *Model) outcomes(control int, state int32, visit func(next int32, weight float64)) {
	if control == reset {
		for next, chance := range m.Starts {
			if chance > 0 {
				visit(int32(next), chance)
			}
		}
		return
	}
	t := &m.Tables[control]
	for k := t.First[state]; k < t.First[state+1]; k++ {
		if t.Ends == nil || !t.Ends[k] {
			visit(t.Next[k], m.Discount*t.Chance[k])
		}
	}
}

func (m *Model) hasTimeLimit() bool {
	last := m.Phases[len(m.Phases)-1]
	return last.Stage > 0 || last.Moves[0].Next == End
}

// smallestReward is the least size of one that is not 0, or else 1.
func (m *Model) smallestReward() float64 {
	smallest := math.Inf(1)
	note := func(reward float64) {
		if reward != 0 {
			smallest = min(smallest, math.Abs(reward))
		}
	}
	for _, t := range m.Tables {
		for _, reward := range t.Reward {
			note(reward)
		}
	}
	for _, move := range m.Phases[0].Moves {
		note(move.Reward)
	}
	if math.IsInf(smallest, 1) {
		return 1
	}
	return smallest
}
