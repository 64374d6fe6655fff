package pomdp

import (
	"cmp"
	"context"
	"slices"

	"github.com/peekgym/peekgym/internal/vec"
)

// layer is a block in a phase. It has bounds of its own.
type layer struct {
	*block
	phase, stage int
	moves        []move
	lower        plans
	upper        points
	// hopes is a copy of the corners' ceilings, which trials can read while those are lowered.
	hopes [][]vec.Octet
}

// move is a phase's move, as it acts on one layer.
type move struct {
	*step
	control int
	reward  float64
	// to has the layer that follows each branch. It is empty after the last move of an episode.
	to []*layer
}

// earns is the expected reward of the move's own tick.
func (m *move) earns(b belief) float64 { return m.reward + b.mean(m.rewards) }

// values sets dst to what the move is worth in each state, given the values that follow each branch.
func (m *move) values(dst, after []float64, following func(branch int) []float64) {
	for state := range dst {
		dst[state] = m.reward + m.rewards[state]
	}
	after = after[:len(m.reached)]
	clear(after)
	for k := range m.to {
		m.branches[k].collect(after, following(k))
	}
	m.gather(dst, after)
}

// findLayers lists those that an episode can reach, in order of stage. The first comes before the reset.
func findLayers(ctx context.Context, m *Model, memory *meter) []*layer {
	s := split(ctx, m)
	type place struct {
		phase int
		block *block
	}
	known := map[place]*layer{}
	layers := []*layer{{block: s.blocks[before], phase: End, stage: -1}}
	for i := 0; i < len(layers) && ctx.Err() == nil && memory.refusal == nil; i++ {
		l := layers[i]
		moves := []Move{{Effect: reset}}
		if l.phase != End {
			moves = m.Phases[l.phase].Moves
		}
		for _, given := range moves {
			step, isNew := s.step(l.block, given.Effect)
			if isNew {
				memory.take(stepBytes(step))
			}
			made := move{step: step, control: m.effect(given.Effect).Control, reward: given.Reward}
			for k := 0; k < len(step.branches) && given.Next != End; k++ {
				next := place{given.Next, step.branches[k].block}
				if known[next] == nil {
					known[next] = &layer{block: next.block, phase: next.phase, stage: m.Phases[next.phase].Stage}
					layers = append(layers, known[next])
				}
				made.to = append(made.to, known[next])
			}
			l.moves = append(l.moves, made)
		}
		memory.take(layerBytes(l))
	}
	slices.SortStableFunc(layers, func(a, b *layer) int { return cmp.Compare(a.stage, b.stage) })
	return layers
}
