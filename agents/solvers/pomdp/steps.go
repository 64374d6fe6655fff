package pomdp

import (
	"cmp"
	"maps"
	"slices"
)

// drift is what a control does to a block, before anything is read.
type drift struct {
	// rewards is by the block's states.
	rewards []float64
	// The block's state i leads to reached[next[k]] with the discounted chance weights[k], for k from first[i] up to first[i+1].
	first, next []int32
	weights     []float64
	reached     []int32
}

// step is what an effect does to a block.
type step struct {
	*drift
	branches []branch
	// entries counts those of the branches.
	entries int
}

// branch is one signal of a step. The state reached[from[k]] gives it with chances[k], and is state to[k] of the next block.
type branch struct {
	readings []int32
	block    *block
	from, to []int32
	chances  []float64
}

func (s *splitter) drift(b *block, control int) *drift {
	if d := b.drifts[control]; d != nil {
		return d
	}
	d := &drift{rewards: make([]float64, len(b.states)), first: make([]int32, 1, len(b.states)+1)}
	for i, state := range b.states {
		if control != reset {
			d.rewards[i] = s.model.Tables[control].Reward[state]
		}
		s.model.outcomes(control, state, func(next int32, weight float64) {
			d.next = append(d.next, next)
			d.weights = append(d.weights, weight)
		})
		d.first = append(d.first, int32(len(d.next)))
	}
	d.reached = slices.Clone(slices.Compact(slices.Sorted(slices.Values(d.next))))
	for k, next := range d.next {
		place, _ := slices.BinarySearch(d.reached, next)
		d.next[k] = int32(place)
	}
	b.drifts[control] = d
	return d
}

// step returns what an effect does to a block, and whether it is new.
func (s *splitter) step(b *block, number int) (_ *step, isNew bool) {
	if known := b.steps[number]; known != nil {
		return known, false
	}
	effect := s.model.effect(number)
	made := &step{drift: s.drift(b, effect.Control)}
	branches := map[*signal]*branch{}
	for from, state := range made.reached {
		readings, chances := effect.row(state)
		for k, reading := range readings {
			if chances[k] == 0 {
				continue
			}
			signal := s.signals[number][reading]
			to := s.numbers[member{signal.group, state}]
			if branches[signal] == nil {
				branches[signal] = &branch{readings: signal.readings, block: s.blocks[to]}
			}
			branches[signal].add(int32(from), s.places[to], chances[k])
		}
	}
	for branch := range maps.Values(branches) {
		made.branches = append(made.branches, *branch)
		made.entries += len(branch.from)
	}
	slices.SortFunc(made.branches, func(a, b branch) int { return cmp.Compare(a.readings[0], b.readings[0]) })
	b.steps[number] = made
	return made, true
}

func (b *branch) add(from, to int32, chance float64) {
	if last := len(b.from) - 1; last >= 0 && b.from[last] == from {
		b.chances[last] += chance
		return
	}
	b.from = append(b.from, from)
	b.to = append(b.to, to)
	b.chances = append(b.chances, chance)
}

// size is the entries that a pass through the step reads.
func (s *step) size() int { return len(s.first) + len(s.next) + s.entries }

// spread sets reached to the discounted masses that follow a belief.
func (d *drift) spread(reached []float64, b belief) {
	clear(reached)
	for i, state := range b.states {
		mass, next := b.masses[i], d.next[d.first[state]:d.first[state+1]]
		for k, weight := range d.weights[d.first[state]:][:len(next)] {
			reached[next[k]] += mass * weight
		}
	}
}

// gather adds to each of dst the discounted mean of what follows.
func (d *drift) gather(dst, after []float64) {
	k := int32(0)
	for state, end := range d.first[1:][:len(dst)] {
		sum := 0.0
		for ; k < end; k++ {
			sum += d.weights[k] * after[d.next[k]]
		}
		dst[state] += sum
	}
}

// collect adds to after, by the state reached, the values that follow the branch, weighed by its chance.
func (b *branch) collect(after, values []float64) {
	to, chances := b.to[:len(b.from)], b.chances[:len(b.from)]
	for k, from := range b.from {
		after[from] += chances[k] * values[to[k]]
	}
}

// deliver adds to dst the masses that take the branch.
func (b *branch) deliver(dst, reached []float64) {
	for k, from := range b.from {
		dst[b.to[k]] += b.chances[k] * reached[from]
	}
}

// narrow sets dst to the belief that follows the branch, and returns its discounted chance.
func (b *branch) narrow(dst *belief, reached []float64) (chance float64) {
	states, masses := slices.Grow(dst.states[:0], len(b.from))[:len(b.from)], slices.Grow(dst.masses[:0], len(b.from))[:len(b.from)]
	to, chances, count := b.to[:len(b.from)], b.chances[:len(b.from)], 0
	for k, from := range b.from {
		if mass := reached[from] * chances[k]; mass > vanishing {
			states[count], masses[count] = to[k], mass
			chance += mass
			count++
		}
	}
	dst.states, dst.masses = states[:count], masses[:count]
	dst.scale(1 / chance)
	return chance
}
