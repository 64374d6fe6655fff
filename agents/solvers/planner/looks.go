package planner

import (
	"context"
	"math"
)

// pilot steers by the controller's tables while it predicts, and plans the next look.
//
// A blind stretch is priced by its regret against looking on every tick: the fee, the reward lost on the
// way, and the value lost by the spread at its end, less what the noise would have cost in any case.
type pilot struct {
	*world
	// By node: the controller's values and controls, and what one tick's noise takes from the value.
	values, controls, toll []float32
	// regret is the regret still to come, relative to the middle's; rate is the regret per tick there.
	regret []float32
	rate   float32
	// By ticks left in the episode: the share of a lost value that there is still time to
	// suffer, and the regret to come at the middle, less the rate for those ticks.
	stakes, ending []float32
}

// stretch is some blind ticks: the belief after them, and the reward that they lose.
type stretch struct {
	cloud
	loss float32
}

// fly follows the controller blindly from a look. It calls visit after each tick, until that returns false.
func (p *pilot) fly(f *forecast, state point, visit func(ticks int, control float32, s stretch) bool) {
	f.look(state)
	var loss float32
	for ticks := 1; ; ticks++ {
		control := p.find(f.mean).in(p.controls)
		loss += float32(f.tick(control)) - p.find(f.mean).in(p.toll)
		if !visit(ticks, control, stretch{f.cloud, loss}) {
			return
		}
	}
}

// endgame is how many last ticks of an episode are planned apart: time enough to swing up twice.
const endgame = 160

// price is the regret of a stretch and the look that ends it, after which the given ticks are left.
func (p *pilot) price(s stretch, left int) float32 {
	left = min(left, endgame)
	if left == 0 {
		return s.loss
	}
	return s.loss + p.fee - p.stakes[left]*p.change(p.values, s.cloud, fine) + p.ending[left]
}

// planEnding fills ending. The last looks can be further apart, since a fall takes time to cost much.
func (p *pilot) planEnding(longest int) {
	f := p.newForecast()
	for left := 1; left <= endgame; left++ {
		p.ending[left] = math.MaxFloat32
		p.fly(f, p.at(middle), func(ticks int, _ float32, s stretch) bool {
			p.ending[left] = min(p.ending[left], p.price(s, left-ticks)-p.rate*float32(ticks))
			return ticks < min(longest, left) && p.linear(s)
		})
	}
}

// linear is false once the spread is a good part of the range, where a forecast means nothing.
func (p *pilot) linear(s stretch) bool { return s.spread[0][0] < p.grid[0].half/4 }

// ahead is the mean regret to come after a look.
func (p *pilot) ahead(c cloud) float32 {
	return p.find(c.mean).in(p.regret) + p.change(p.regret, c, coarse)
}

// solve is relative value iteration over a state and the ticks to the next look.
func (p *pilot) solve(ctx context.Context, limit int) error {
	const sweeps = 24
	longest := min(20, limit)
	// Each stretch's loss here is its whole price.
	all := make([]stretch, nodes*longest)
	eachNode(func() func(int) {
		f := p.newForecast()
		return func(node int) {
			p.fly(f, p.at(node), func(ticks int, _ float32, s stretch) bool {
				all[node*longest+ticks-1] = stretch{s.cloud, p.price(s, endgame)}
				return ticks < longest
			})
		}
	})
	best := func(node int) (ticks int, regret float32) {
		regret = math.MaxFloat32
		for i, s := range all[node*longest:][:longest] {
			if total := s.loss + p.ahead(s.cloud) - p.rate*float32(i+1); total < regret {
				ticks, regret = i+1, total
			}
		}
		return ticks, regret
	}
	p.regret = make([]float32, nodes)
	for next, sweep := make([]float32, nodes), 0; sweep < sweeps && ctx.Err() == nil; sweep++ {
		settle(&p.rate, func() (int, float32) { return best(middle) })
		eachNode(func() func(int) { return func(node int) { _, next[node] = best(node) } })
		p.regret, next = next, p.regret
	}
	p.planEnding(limit)
	return context.Cause(ctx)
}

// decide returns the controls up to the next look, of which there are at most longest. left is the ticks
// that the episode still has; a string of that length needs no look. With a period, it only predicts.
func (p *pilot) decide(f *forecast, controls []float32, state point, period, longest, left int) []float32 {
	if period > 0 {
		longest = period
	}
	chosen, least := min(longest, left), float32(math.MaxFloat32)
	p.fly(f, state, func(ticks int, control float32, s stretch) bool {
		controls = append(controls, control)
		if period == 0 {
			regret := p.price(s, left-ticks) - p.rate*float32(ticks)
			if ticks < left {
				regret += p.stakes[min(left-ticks, endgame)] * p.ahead(s.cloud)
			}
			if regret <= least {
				chosen, least = ticks, regret
			}
		}
		return ticks < min(longest, left) && (period > 0 || p.linear(s))
	})
	return controls[:chosen]
}
