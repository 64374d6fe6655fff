package tabular

import "slices"

// Regime is one of several rival versions of a model.
type Regime struct {
	Name string
	// Start is the chance that an episode begins in it.
	Start float64
	// Next has the chance of each regime after a tick in this one. If it is nil, this one stays.
	Next []float64
	// Row is as for [New], among the states that are shown.
	Row func(state, action int) []Outcome
}

// NewRegimes builds dynamics whose regime no look shows. A tick uses the rows of the regime that holds, and then the regime moves.
// The header is that of the states that are shown.
func NewRegimes(header Header, regimes []Regime) *Hidden {
	h := &Hidden{shown: header.States}
	whole := header
	whole.States, whole.Starts = nil, nil
	if header.Unavailable != nil {
		whole.Unavailable = slices.Repeat(header.Unavailable, len(regimes))
	}
	moves := make([][]Outcome, len(regimes))
	for r, regime := range regimes {
		h.regimes = append(h.regimes, regime.Name)
		for state, name := range header.States {
			whole.States = append(whole.States, name+" ("+regime.Name+")")
			whole.Starts = append(whole.Starts, regime.Start*header.Starts[state])
		}
		moves[r] = regime.moves(r)
	}
	count := len(header.States)
	var row []Outcome
	h.model = New(whole, func(state, action int) []Outcome {
		regime, shown := state/count, state%count
		own := regimes[regime].Row(shown, action)
		if slices.Equal(own, Absorb(shown)) {
			return Absorb(state)
		}
		row = row[:0]
		for _, move := range moves[regime] {
			for _, o := range own {
				o.Probability *= move.Probability
				o.Next += move.Next * int32(count)
				row = append(row, o)
			}
		}
		return row
	})
	return h
}

// moves lists the regimes that may follow this one, which has the given number.
func (r Regime) moves(number int) (all []Outcome) {
	if r.Next == nil {
		return []Outcome{{Probability: 1, Next: int32(number)}}
	}
	for next, chance := range r.Next {
		if chance > 0 {
			all = append(all, Outcome{Probability: chance, Next: int32(next)})
		}
	}
	return all
}
