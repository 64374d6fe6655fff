package planner

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/peekgym/peekgym/gym"
)

// choices is how many controls are tried. They crowd round the middle, for fine balancing.
const choices = 17

func (w *world) choice(k int) float32 {
	f, u := w.task.Description.Control.Fields[0], 2*float32(k)/(choices-1)-1
	return (f.Low+f.High)/2 + (f.High-f.Low)/2*u*max(u, -u)
}

// move is where holding a control for some ticks leads, and what they earn.
type move struct {
	to     place
	reward float32
}

// holder plans decisions that hold one control for one of some periods, and then look.
// With the single period 1 and no fee, it is the controller that the other kinds of sensing use.
type holder struct {
	*world
	periods []int
	fee     float32
	// samples average a value over a spread. Coarse ones never meet the rare fall, so a long hold would seem safe.
	samples quadrature
	// By period: the spread at the look, the reward lost on the way, and the values averaged over that spread.
	// All are taken at the middle state, where errors grow fastest and the time is spent.
	spreads  [][2]point
	losses   []float32
	smoothed [][]float32

	// values are relative to the middle's; gain is the reward per tick there.
	values []float32
	gain   float32
}

func (w *world) newHolder(periods []int, fee float32, caution float64, samples quadrature) *holder {
	h := &holder{world: w, periods: periods, fee: fee, samples: samples, values: make([]float32, nodes)}
	f, loss := w.newForecast(), 0.0
	f.look(w.at(middle))
	for ticks := 1; ticks <= slices.Max(periods); ticks++ {
		loss += f.tick(w.choice(choices / 2))
		if slices.Contains(periods, ticks) {
			h.spreads = append(h.spreads, [2]point{point{}.plus(f.spread[0], caution), point{}.plus(f.spread[1], caution)})
			h.losses, h.smoothed = append(h.losses, float32(loss)), append(h.smoothed, make([]float32, nodes))
		}
	}
	return h
}

// moves fills dst with a state's moves, by period and control.
func (h *holder) moves(dst []move, b *gym.Block, state point) {
	var earned [choices]float64
	for k := range choices {
		set(b, k, state)
		b.Control[0][k] = h.choice(k)
	}
	for ticks, period := 1, 0; period < len(h.periods); ticks++ {
		h.calm.Tick(b)
		floats.Add(earned[:], b.Reward)
		if ticks == h.periods[period] {
			for k := range choices {
				dst[period*choices+k] = move{h.find(get(b, k)), float32(earned[k]) - h.losses[period] - h.fee}
			}
			period++
		}
	}
}

// best returns the best of a state's moves.
func (h *holder) best(moves []move) (control, ticks int, value float32) {
	value = -math.MaxFloat32
	for period, table := range h.smoothed {
		time := h.gain * float32(h.periods[period])
		for k, m := range moves[period*choices:][:choices] {
			if q := m.reward - time + m.to.in(table); q > value {
				control, ticks, value = k, h.periods[period], q
			}
		}
	}
	return control, ticks, value
}

// smooth averages the values over each period's spread.
func (h *holder) smooth() {
	for period, spread := range h.spreads {
		h.blur(h.smoothed[period], h.values, spread, h.samples)
	}
}

// start takes over values that were solved before.
func (h *holder) start(values []float32) {
	copy(h.values, values)
	h.smooth()
}

// solve is relative value iteration, for the most reward per tick. It returns each node's best control.
// After n sweeps, at each of which it calls swept, the values are those with n decisions left.
func (h *holder) solve(ctx context.Context, sweeps int, swept func()) ([]float32, error) {
	width := choices * len(h.periods)
	all, controls := make([]move, nodes*width), make([]float32, nodes)
	eachNode(func() func(int) {
		b := gym.NewBlock(h.task.Description, choices)
		return func(node int) { h.moves(all[node*width:], b, h.at(node)) }
	})
	for sweep := 0; sweep < sweeps && ctx.Err() == nil; sweep++ {
		settle(&h.gain, func() (int, float32) {
			_, ticks, value := h.best(all[middle*width:])
			return ticks, value
		})
		eachNode(func() func(int) {
			return func(node int) {
				control, _, value := h.best(all[node*width:])
				controls[node], h.values[node] = h.choice(control), value
			}
		})
		h.smooth()
		swept()
	}
	return controls, context.Cause(ctx)
}

// settle moves a rate per tick until the best decision at the middle state is worth 0 (Dinkelbach's method).
func settle(rate *float32, best func() (ticks int, worth float32)) {
	for range 6 {
		ticks, worth := best()
		*rate += worth / float32(ticks)
	}
}
