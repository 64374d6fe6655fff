package dp

import (
	"math"
	"slices"
)

const (
	// hubFactor is how many times the mean number of neighbours a hub has.
	hubFactor = 8
	// widestBand is the most that neighbours may be apart, on average, for elimination to pay.
	widestBand = 128
)

// bandOrder lists the states so that neighbours are near each other, as Cuthill and McKee's search does.
// Hubs, such as the state that a replacement leads to, would make all states near. They go last.
// It returns nil if neighbours stay far apart.
func (p *problem) bandOrder() []int32 {
	neighbours := p.neighbours()
	links := 0
	for _, some := range neighbours {
		links += len(some)
	}
	var order, hubs []int32
	listed := make([]bool, p.states)
	for state, some := range neighbours {
		if len(some)*p.states > hubFactor*links {
			hubs = append(hubs, int32(state))
			listed[state] = true
		}
	}
	for state := range int32(p.states) {
		if listed[state] {
			continue
		}
		// The first search only finds an edge of this part of the model.
		part := breadthFirst(neighbours, state, listed)
		for _, member := range part {
			listed[member] = false
		}
		order = append(order, breadthFirst(neighbours, part[len(part)-1], listed)...)
	}
	width, drift := p.spanOf(order)
	if width > widestBand {
		return nil
	}
	// A state is best eliminated after those that it drifts to. A jump back then fills a few columns, not a whole row.
	if drift > 0 {
		slices.Reverse(order)
	}
	return append(order, hubs...)
}

// spanOf returns the mean distance and the mean move of a tick along an order of some states.
func (p *problem) spanOf(order []int32) (width, drift float64) {
	place := slices.Repeat([]int{-1}, p.states)
	for i, state := range order {
		place[state] = i
	}
	for _, m := range p.actions {
		for from, state := range order {
			chances := m.chances(int(state))
			for k, next := range m.successors(int(state)) {
				if place[next] >= 0 {
					move := chances[k] * float64(place[next]-from)
					width += math.Abs(move)
					drift += move
				}
			}
		}
	}
	rows := float64(p.states * len(p.actions))
	return width / rows, drift / rows
}

// neighbours lists, for each state, those that lead to it or follow it, once for each action that does so.
func (p *problem) neighbours() [][]int32 {
	all := make([][]int32, p.states)
	for _, m := range p.actions {
		for state := range all {
			for _, next := range m.successors(state) {
				all[state] = append(all[state], next)
				all[next] = append(all[next], int32(state))
			}
		}
	}
	return all
}

// breadthFirst returns the states that are linked to a root and not yet listed, nearest first, and marks them.
func breadthFirst(neighbours [][]int32, root int32, listed []bool) []int32 {
	found := []int32{root}
	listed[root] = true
	for i := 0; i < len(found); i++ {
		for _, state := range neighbours[found[i]] {
			if !listed[state] {
				listed[state] = true
				found = append(found, state)
			}
		}
	}
	return found
}
