package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/peekgym/peekgym/gym/tabular"
)

// The heights of the belief in words, and of a row's gauges and their numbers.
const beliefY, gaugeY, shareY = 0.86, -0.87, -0.96

// marginals sums a belief over whole states by the state that is shown, and by regime.
func marginals(tables *tabular.Partial, belief []float64) (states, regimes []float64) {
	shown := len(tables.Shown)
	states, regimes = make([]float64, shown), make([]float64, len(belief)/shown)
	for whole, chance := range belief {
		states[whole%shown] += chance
		regimes[whole/shown] += chance
	}
	return states, regimes
}

// percent keeps 0% and 100% for what is certain.
func percent(chance float64) string {
	switch {
	case chance > 0 && chance < 0.005:
		return "<1%"
	case chance >= 0.995 && chance < 1-1e-12:
		return ">99%"
	}
	return fmt.Sprintf("%.0f%%", 100*chance)
}

// likeliest names the few likeliest, in the order of the names so that they do not jump about.
func likeliest(c *Canvas, names []string, chances []float64, few int) string {
	var chosen []int
	for i, chance := range chances {
		if chance > 0 || len(names) <= few {
			chosen = append(chosen, i)
		}
	}
	slices.SortStableFunc(chosen, func(a, b int) int { return cmp.Compare(chances[b], chances[a]) })
	chosen = chosen[:min(few, len(chosen))]
	slices.Sort(chosen)
	var words []string
	for _, i := range chosen {
		words = append(words, c.Fit(names[i], smallText, 0.34)+": "+percent(chances[i]))
	}
	return strings.Join(words, ",  ")
}

func (p *Painter) drawBelief(belief []float64) {
	c, y := &p.stage, hiddenY
	d, isDiagram := p.drawer.(*diagram)
	if isDiagram {
		y = beliefY
	}
	if belief == nil {
		c.Text(Grey, smallText, Point{-Wide, y}, Left, "no belief: part of this episode was not seen")
		return
	}
	tables := tabular.Sketch(p.task)
	states, regimes := marginals(tables, belief)
	if isDiagram {
		d.drawBelief(c, states)
	}
	few := 4
	hasGauges := isDiagram && len(states) <= rowStates
	if tables.Regimes != nil && !hasGauges {
		few = 2
	}
	if tables.Regimes != nil {
		c.Text(Green, smallText, Point{-Wide, y}, Left, likeliest(c, tables.Regimes, regimes, few))
	}
	if !hasGauges {
		c.Text(Green, smallText, Point{Wide, y}, Right, likeliest(c, tables.Shown, states, few))
	}
}

// drawBelief gives each state a gauge in a row, a slice of its disc in a ring, and a shade in a grid.
func (d *diagram) drawBelief(c *Canvas, chances []float64) {
	highest := slices.Max(chances)
	for state, chance := range chances {
		p := d.at(state)
		switch {
		case len(chances) <= rowStates:
			const width, height = 0.3, 0.04
			corner := Point{p.X - width/2, gaugeY + height/2}
			c.Box(Pale, corner, Point{corner.X + width, corner.Y - height})
			c.Box(Green, corner, Point{corner.X + width*chance, corner.Y - height})
			c.Text(Green, smallText, Point{p.X, shareY}, Centre, percent(chance))
		case chance < 0.005*highest:
			// It would not show.
		case d.columns == 0:
			c.Polygon(Green, append(Arc(p, d.radius, 0, -2*math.Pi*chance), p)...)
		default:
			c.Box(Faded(Green, 0.8*chance/highest), Point{p.X - d.radius, p.Y - d.radius}, Point{p.X + d.radius, p.Y + d.radius})
			d.nameCell(c, state)
		}
	}
}
