package dp

import (
	"context"
	"slices"

	"github.com/peekgym/peekgym/internal/parallel"
	"github.com/peekgym/peekgym/internal/vec"
)

const bundleSize = len(vec.Octet{})

// bundles holds several actions at once, in a model where most actions do the same in any one state, as
// those that are unavailable there do. The row that they have in common is then read once for a whole bundle.
type bundles struct {
	*problem
	common matrix
	// unusual lists, for each action, the states in which it has a row of its own.
	unusual [][]int
	// scratch has a pair of vectors for each worker.
	scratch [][2][]vec.Octet
}

// bundle returns nil unless bundles save most of the work.
func (p *problem) bundle() *bundles {
	b := &bundles{problem: p, unusual: make([][]int, len(p.actions))}
	b.common.empty()
	all, own := 0, 0
	for state := range p.states {
		usual := p.usualAction(state)
		for k, next := range usual.successors(state) {
			b.common.put(next, usual.chances(state)[k])
		}
		b.common.endRow()
		for action := range p.actions {
			m := &p.actions[action]
			all += len(m.successors(state))
			if !sameRow(m, usual, state) {
				b.unusual[action] = append(b.unusual[action], state)
				own += len(m.successors(state))
			}
		}
	}
	if 2*(own+len(b.common.next)*(1+len(p.actions)/bundleSize)) >= all {
		return nil
	}
	for range min(parallel.Cores(), 1+len(p.actions)/bundleSize) {
		b.scratch = append(b.scratch, [2][]vec.Octet{make([]vec.Octet, p.states), make([]vec.Octet, p.states)})
	}
	return b
}

// usualAction returns an action whose row most actions have in a state, if there is one, by Boyer and Moore's vote.
func (p *problem) usualAction(state int) (usual *matrix) {
	lead := 0
	for action := range p.actions {
		switch m := &p.actions[action]; {
		case lead == 0:
			usual, lead = m, 1
		case sameRow(m, usual, state):
			lead++
		default:
			lead--
		}
	}
	return usual
}

func sameRow(a, b *matrix, state int) bool {
	return slices.Equal(a.successors(state), b.successors(state)) && slices.Equal(a.chances(state), b.chances(state))
}

func (m *matrix) chances(state int) []float64 { return m.chance[m.first[state]:m.first[state+1]] }

// stint is an action that is held for up to so many ticks.
type stint struct{ action, ticks int }

// recorder is given a stint's index, and the values of holding its action for some ticks, in one lane of the octets.
// Those of different stints may be recorded at the same time.
type recorder func(index, ticks int, values []vec.Octet, lane int)

// hold works back from the values at a look through each stint. The longest stints must come first.
func (b *bundles) hold(ctx context.Context, stints []stint, pay payoff, values []float64, record recorder) {
	count := (len(stints) + bundleSize - 1) / bundleSize
	parallel.NewTeam(min(len(b.scratch), count), func(worker, job int) {
		first := job * bundleSize
		bundle := stints[first:min(first+bundleSize, len(stints))]
		now, after := b.scratch[worker][0], b.scratch[worker][1]
		for state, x := range values {
			after[state] = vec.Octet{x, x, x, x, x, x, x, x}
		}
		fee := pay.lookFee
		for ticks := 1; ticks <= bundle[0].ticks && ctx.Err() == nil; ticks++ {
			for state := range now {
				vec.Mix(&now[state], after, b.common.successors(state), b.common.chances(state))
			}
			for lane, s := range bundle {
				if ticks <= s.ticks {
					b.finishLane(now, after, lane, s.action, pay, fee)
					record(first+lane, ticks, now, lane)
				}
			}
			now, after, fee = after, now, 0
		}
	}).Run(count)
}

// finishLane turns the means under the common rows into an action's backup.
func (b *bundles) finishLane(now, after []vec.Octet, lane, action int, pay payoff, fee float64) {
	m := &b.actions[action]
	for _, state := range b.unusual[action] {
		var means vec.Octet
		vec.Mix(&means, after, m.successors(state), m.chances(state))
		now[state][lane] = means[lane]
	}
	for state := range now {
		now[state][lane] *= b.discount
	}
	if pay.tick != nil {
		for state, x := range pay.tick[action] {
			now[state][lane] += x - fee
		}
	}
}
