package pomdp

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"slices"
)

// signal is the readings of one effect that tell the agent the same thing.
type signal struct {
	readings []int32
	// states are those that can give it.
	states []int32
	group  int32
}

// signals is by reading. Those that cannot occur are absent.
type signals map[int32]*signal

// successors marks the states that a control can lead to.
func (m *Model) successors(control int) []bool {
	marked := make([]bool, len(m.Starts))
	mark := func(next int32, _ float64) { marked[next] = true }
	if control == reset {
		m.outcomes(reset, 0, mark)
		return marked
	}
	for state := range marked {
		m.outcomes(control, int32(state), mark)
	}
	return marked
}

// findSignals joins the readings whose chances are in proportion, since they lead to the same belief.
func findSignals(effect Effect, possible []bool) (byReading signals, all []*signal) {
	states, chances := map[int32][]int32{}, map[int32][]float64{}
	for state, isPossible := range possible {
		if !isPossible {
			continue
		}
		readings, row := effect.row(int32(state))
		for k, reading := range readings {
			if row[k] > 0 {
				states[reading] = append(states[reading], int32(state))
				chances[reading] = append(chances[reading], row[k])
			}
		}
	}
	byReading = signals{}
	byShape := map[string]*signal{}
	for _, reading := range slices.Sorted(maps.Keys(states)) {
		shape := string(appendShape(nil, states[reading], chances[reading], 12))
		s := byShape[shape]
		if s == nil {
			s = &signal{states: states[reading]}
			byShape[shape] = s
			all = append(all, s)
		}
		s.readings = append(s.readings, reading)
		byReading[reading] = s
	}
	return byReading, all
}

// appendShape writes what is the same for masses that are in proportion, but for so many last bits.
func appendShape(shape []byte, states []int32, masses []float64, ignoredBits int) []byte {
	for k, state := range states {
		ratio := math.Float64bits(masses[k] / masses[0])
		shape = binary.LittleEndian.AppendUint32(shape, uint32(state))
		shape = binary.LittleEndian.AppendUint64(shape, (ratio+1<<(ignoredBits-1))>>ignoredBits)
	}
	return shape
}

// groupSignals gives one group to signals that leave much the same states possible, so that their beliefs share plans.
// One that rules most of those out gets its own, where beliefs are shorter.
func groupSignals(all []*signal, states int) {
	all = slices.Clone(all)
	slices.SortStableFunc(all, func(a, b *signal) int { return cmp.Compare(len(b.states), len(a.states)) })
	groupsOf := make([][]int32, states)
	var sizes []int
	for _, s := range all {
		shared := map[int32]int{}
		for _, state := range s.states {
			for _, group := range groupsOf[state] {
				shared[group]++
			}
		}
		s.group = int32(len(sizes))
		likeness := 0.0
		for _, group := range slices.Sorted(maps.Keys(shared)) {
			share := float64(shared[group]) / float64(sizes[group]+len(s.states)-shared[group])
			if share > max(likeness, 0.5) {
				s.group, likeness = group, share
			}
		}
		if likeness == 0 {
			sizes = append(sizes, 0)
		}
		for _, state := range s.states {
			if !slices.Contains(groupsOf[state], s.group) {
				groupsOf[state] = append(groupsOf[state], s.group)
				sizes[s.group]++
			}
		}
	}
}
