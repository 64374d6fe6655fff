package pomdp

import (
	"math"
	"slices"

	"github.com/peekgym/peekgym/internal/vec"
)

// points is a layer's upper bound: beliefs, each with a ceiling on what every move is worth there. A move's worth is
// convex in the belief, so its ceiling at a mixture of points is that mixture of theirs. Point i below the number
// of states is the corner at which state i is certain.
type points struct {
	all   []point
	moves int
	// ceilings is by move / 8, point and move % 8.
	ceilings [][]vec.Octet
	// forks is by point*moves + move. It has nil for those that no flow has reached.
	forks []*fork
	// panels has a column for each point past the corners: its masses, and then its dip.
	panels vec.Panels
	// corners is the greatest ceiling of each.
	corners []float64
}

type point struct {
	belief
	// floor is the lower bound there, and dip how far its greatest ceiling lies below the corners' plane.
	floor, dip float64
	// origin mixes it from older points. Its closed forks fall with theirs.
	origin mixture
}

func newPoints(states, moves int) points {
	p := points{moves: moves, ceilings: make([][]vec.Octet, (moves+7)/8), panels: vec.NewPanels(states + 1), corners: make([]float64, states)}
	all := even(states)
	one := []float64{1}
	for state := range states {
		p.all = append(p.all, point{belief: belief{all.states[state : state+1], one}})
	}
	for group := range p.ceilings {
		p.ceilings[group] = make([]vec.Octet, states)
	}
	p.forks = make([]*fork, states*moves)
	return p
}

func (p *points) ceiling(point, move int32) *float64 { return &p.ceilings[move/8][point][move%8] }

// fork is nil if no flow has reached it.
func (p *points) fork(point, move int32) *fork { return p.forks[int(point)*p.moves+int(move)] }

func (p *points) top(point int32) float64 {
	top := math.Inf(-1)
	for move := range int32(p.moves) {
		if x := *p.ceiling(point, move); x > top {
			top = x
		}
	}
	return top
}

func (p *points) add(b belief, origin mixture, ceilings []float64, floor float64) int32 {
	number := int32(len(p.all))
	p.all = append(p.all, point{belief: b, floor: floor, origin: origin})
	for group := range p.ceilings {
		var octet vec.Octet
		copy(octet[:], ceilings[8*group:])
		p.ceilings[group] = append(p.ceilings[group], octet)
	}
	p.forks = slices.Grow(p.forks, p.moves)[:len(p.forks)+p.moves]
	column := p.panels.Append()
	for i, state := range b.states {
		p.panels.Set(int(state), column, float32(b.masses[i]))
	}
	p.measure(number)
	return number
}

// measure brings a point's dip up to date.
func (p *points) measure(number int32) {
	own := &p.all[number]
	own.dip = own.mean(p.corners) - p.top(number)
	p.panels.Set(len(p.corners), int(number)-len(p.corners), float32(own.dip))
}

func (p *points) measureCorners() {
	for state := range p.corners {
		p.corners[state] = p.top(int32(state))
	}
}

// rate sets dst to each move's ceiling at a mixture of points.
func (w *worker) rate(dst []float64, ceilings [][]vec.Octet, moves int, picks []int32, weights []float64) []float64 {
	dst = slices.Grow(dst[:0], 8*len(ceilings))[:8*len(ceilings)]
	for group, rows := range ceilings {
		vec.Mix((*vec.Octet)(dst[8*group:]), rows, picks, weights)
	}
	w.work += float64(len(ceilings)) * (linkCost + weightCost*float64(len(picks)))
	return dst[:moves]
}

// greatest is the place of the first greatest value.
func greatest(values []float64) (place int) {
	top := values[0]
	for i, x := range values {
		if x > top {
			place, top = i, x
		}
	}
	return place
}
