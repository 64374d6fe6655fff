package pomdp

import (
	"bytes"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/peekgym/peekgym/internal/vec"
)

// mixture is a belief, times its chance, as a sum of points.
type mixture struct {
	picks   []int32
	weights []float64
}

// candidate is a point that may go into a mixture. At most the share of it fits under the belief.
type candidate struct {
	point int32
	share float64
}

// A mixture need only be good, so the work on one is bounded.
const firstOffers, laterOffers, pricings, mostPivots = 24, 12, 2, 60

// negligible is a share of a mass that is lost in rounding.
const negligible = 1e-14

// mix writes w.child as the mixture of points whose ceiling is least, or near it. That is a linear program. It begins with
// the points that serve best alone, as the sawtooth bound ranks them, and asks for more by their reduced costs.
func (w *worker) mix(p *points, earlier []int32, tolerance float64) mixture {
	b := w.child
	if len(b.states) == 1 || p.panels.Columns() == 0 {
		return w.complete(p, nil)
	}
	w.candidates = w.candidates[:0]
	w.simplex.reset(len(b.states))
	for _, point := range earlier {
		if int(point) >= len(p.corners) {
			w.offer(p, point)
		}
	}
	w.weighAll(p, 1e30, func(row int) float32 { return float32(min(1/b.masses[row], 1e30)) })
	p.panels.LeadRatios(&w.leaders, w.picks, w.weights)
	w.offerLeaders(p, tolerance, min(firstOffers, 2*len(b.states)))
	for rounds := pricings; w.simplex.improve(tolerance, mostPivots) && rounds > 0 && w.simplex.pivots < mostPivots; rounds-- {
		w.price(p)
		w.offerLeaders(p, tolerance, min(laterOffers, len(b.states)))
	}
	w.work += float64(w.simplex.updates)*(5+tableauCost*float64(len(b.states))) + float64(w.simplex.pivots)*entryCost*float64(3*len(b.states)+3*len(w.candidates))
	var used []candidate
	for row, variable := range w.simplex.inside {
		if amount := w.simplex.amount(row); variable >= 0 && amount > 1e-12 {
			used = append(used, candidate{w.candidates[variable].point, amount * w.candidates[variable].share})
		}
	}
	return w.complete(p, used)
}

// weighAll sets w.picks and w.weights for a search of every row: one weight for the states that w.child rules out, and its own for each other.
func (w *worker) weighAll(p *points, absent float32, weigh func(row int) float32) {
	w.picks, w.weights = w.picks[:0], w.weights[:0]
	row := 0
	for state := range int32(len(p.corners)) {
		weight := absent
		if row < len(w.child.states) && w.child.states[row] == state {
			weight = weigh(row)
			row++
		}
		if weight != 0 {
			w.picks = append(w.picks, state)
			w.weights = append(w.weights, weight)
		}
	}
	w.countSearch(&p.panels, len(w.picks))
}

// price finds the points whose dip is more than the worth of the masses that they would take.
func (w *worker) price(p *points) {
	prices := w.after[:len(w.child.states)]
	clear(prices)
	for c, variable := range w.simplex.outside {
		if variable < 0 {
			prices[^variable] = max(w.simplex.gain(c)/w.child.masses[^variable], -1e30)
		}
	}
	w.weighAll(p, -1e30, func(row int) float32 { return float32(prices[row]) })
	w.picks = append(w.picks, int32(len(p.corners)))
	w.weights = append(w.weights, 1)
	p.panels.LeadSums(&w.leaders, w.picks, w.weights)
}

// offerLeaders offers the best of the lanes' leaders.
func (w *worker) offerLeaders(p *points, tolerance float64, most int) {
	// Positive floats sort as their bits do. The last bits give way to the lane.
	var room [vec.PanelWidth]uint32
	keys := room[:0]
	for lane, score := range w.leaders.Scores {
		if score > float32(tolerance) {
			keys = append(keys, math.Float32bits(score)/vec.PanelWidth*vec.PanelWidth+uint32(lane))
		}
	}
	if len(keys) > most {
		slices.Sort(keys)
		w.work += entryCost * float64(12*len(keys))
		keys = keys[len(keys)-most:]
	}
	for _, key := range keys {
		w.offer(p, int32(len(p.corners)+w.leaders.Column(int(key%vec.PanelWidth))))
	}
}

// offer adds a point's column, with its masses as shares of the belief's, and the greatest scaled to 1.
func (w *worker) offer(p *points, number int32) {
	for _, c := range w.candidates {
		if c.point == number {
			return
		}
	}
	own, loads := &p.all[number], w.dense[:len(w.child.states)]
	if !w.load(loads, own.belief) {
		return
	}
	heaviest := loads[greatest(loads)]
	share := 1 / heaviest
	floats.Scale(share, loads)
	w.simplex.add(int32(len(w.candidates)), loads, own.dip*share)
	w.candidates = append(w.candidates, candidate{number, share})
	w.work += objectCost + entryCost*float64(4*len(loads))
}

// load sets dst to a point's masses over w.child's, and reports whether that has all its states.
func (w *worker) load(dst []float64, own belief) bool {
	b := w.child
	if len(own.states) == len(b.states) {
		floats.DivTo(dst, own.masses, b.masses)
		return bytes.Equal(vec.Bytes(own.states), vec.Bytes(b.states))
	}
	clear(dst)
	row := 0
	for i, state := range own.states {
		for row < len(b.states) && b.states[row] < state {
			row++
		}
		if row == len(b.states) || b.states[row] != state {
			return false
		}
		dst[row] = own.masses[i] / b.masses[row]
	}
	return true
}

// complete makes some shares of points into an exact mixture for w.child: it scales them to fit, and gives the rest to the corners.
func (w *worker) complete(p *points, used []candidate) mixture {
	b, taken := w.child, w.dense[:len(p.corners)]
	for _, state := range b.states {
		taken[state] = 0
	}
	for _, c := range used {
		own := &p.all[c.point]
		for i, state := range own.states {
			taken[state] += c.share * own.masses[i]
		}
	}
	fit := 1.0
	for i, state := range b.states {
		if taken[state]*fit > b.masses[i] {
			fit = b.masses[i] / taken[state]
		}
	}
	w.picks, w.masses = w.picks[:0], w.masses[:0]
	for _, c := range used {
		w.picks = append(w.picks, c.point)
		w.masses = append(w.masses, fit*c.share)
	}
	for i, state := range b.states {
		if rest := b.masses[i] - fit*taken[state]; rest > negligible*b.masses[i] {
			w.picks = append(w.picks, state)
			w.masses = append(w.masses, rest)
		}
	}
	w.work += objectCost + entryCost*float64((len(used)+6)*len(b.states))
	return mixture{slices.Clone(w.picks), slices.Clone(w.masses)}
}
