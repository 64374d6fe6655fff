package vec

import (
	"math"
	"slices"
)

// PanelWidth is how many columns of a [Panels] lie side by side.
const PanelWidth = 64

// Panels is a matrix that grows by columns, and is searched for the column that scores best. A search reads only the
// rows that it names, and adds in the same order on every machine.
type Panels struct {
	rows, columns int
	values        []float32
}

// NewPanels returns a matrix with no columns.
func NewPanels(rows int) Panels { return Panels{rows: rows} }

// Columns counts them.
func (p *Panels) Columns() int { return p.columns }

// Rows counts them.
func (p *Panels) Rows() int { return p.rows }

// Clear removes every column.
func (p *Panels) Clear() {
	p.columns = 0
	p.values = p.values[:0]
}

// Append adds a column of zeros, and returns its number.
func (p *Panels) Append() int {
	if p.columns%PanelWidth == 0 {
		first, size := len(p.values), p.rows*PanelWidth
		p.values = slices.Grow(p.values, size)[:first+size]
		// The columns that are still missing score NaN, which never leads.
		for i := first; i < first+size; i++ {
			p.values[i] = float32(math.NaN())
		}
	}
	column := p.columns
	p.columns++
	for row := range p.rows {
		p.Set(row, column, 0)
	}
	return column
}

// Set changes one element.
func (p *Panels) Set(row, column int, x float32) {
	p.values[(column/PanelWidth*p.rows+row)*PanelWidth+column%PanelWidth] = x
}

// Leaders holds, for each lane, the best of the columns whose number leaves that remainder by PanelWidth.
type Leaders struct {
	// Scores has -Inf in a lane that has no column.
	Scores [PanelWidth]float32
	panels [PanelWidth]int32
}

var noLeaders = Leaders{Scores: [PanelWidth]float32(slices.Repeat([]float32{float32(math.Inf(-1))}, PanelWidth))}

// Column is the one that leads a lane.
func (l *Leaders) Column(lane int) int { return int(l.panels[lane])*PanelWidth + lane }

// LeadSums scores each column by the sum of weights[k]·column[picks[k]]. There must be a pick, and all must be in range.
func (p *Panels) LeadSums(l *Leaders, picks []int32, weights []float32) {
	*l = noLeaders
	weights = weights[:len(picks)]
	switch {
	case !accelerated || p.columns == 0:
		p.leadTwin(l, picks, weights, false)
	case wide:
		leadSumsAVX512(&l.Scores, &l.panels, &p.values[0], p.panels(), p.rows*PanelWidth, &picks[0], &weights[0], len(picks))
	default:
		leadSumsAVX2(&l.Scores, &l.panels, &p.values[0], p.panels(), p.rows*PanelWidth, &picks[0], &weights[0], len(picks))
	}
}

// LeadRatios scores each column by its last element over the greatest weights[k]·column[picks[k]], or over 0 if that is more.
func (p *Panels) LeadRatios(l *Leaders, picks []int32, weights []float32) {
	*l = noLeaders
	weights = weights[:len(picks)]
	switch {
	case !accelerated || p.columns == 0:
		p.leadTwin(l, picks, weights, true)
	case wide:
		leadRatiosAVX512(&l.Scores, &l.panels, &p.values[0], p.panels(), p.rows*PanelWidth, &picks[0], &weights[0], len(picks))
	default:
		leadRatiosAVX2(&l.Scores, &l.panels, &p.values[0], p.panels(), p.rows*PanelWidth, &picks[0], &weights[0], len(picks))
	}
}

func (p *Panels) panels() int { return (p.columns + PanelWidth - 1) / PanelWidth }

func (p *Panels) leadTwin(l *Leaders, picks []int32, weights []float32, ratios bool) {
	for place := range p.panels() {
		panel := p.values[place*p.rows*PanelWidth:][:p.rows*PanelWidth]
		var results [PanelWidth]float32
		for k, pick := range picks {
			row, weight := (*[PanelWidth]float32)(panel[pick*PanelWidth:]), weights[k]
			if ratios {
				for lane, x := range row {
					results[lane] = max(results[lane], weight*x)
				}
			} else {
				for lane, x := range row {
					results[lane] += float32(weight * x)
				}
			}
		}
		for lane, score := range results {
			if ratios {
				score = panel[(p.rows-1)*PanelWidth+lane] / score
			}
			if score > l.Scores[lane] {
				l.Scores[lane] = score
				l.panels[lane] = int32(place)
			}
		}
	}
}
